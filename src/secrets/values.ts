// Distinguishes secrets from other values in the same positions: placeholders, code, and prose about secrets.

import type { SecretKind } from "./names.ts";
import { combinePatterns, splitWordList } from "./rule.ts";

/** Confidence that the matched position holds a literal credential, from highest to lowest. */
export type Confidence =
  /** In quotes, a URL or a command. */
  | "literal"
  /** Unquoted, in a syntax that is not code: `NAME=value`, a flag, a property or a connection string. */
  | "setting"
  /** Unquoted, in what may be a setting or may be code. */
  | "bare"
  /** In a sentence, or anywhere else that only suggests a secret. */
  | "hinted";

/** Only this many leading characters of a value are classified. */
export const MAX_SAMPLE_LENGTH = 120;

/** Matched against the value in lower case. */
const PLACEHOLDER = combinePatterns([
  // Templates and variables.
  /^(?![^ ]*\d[a-z]+\d)(?:<[^>]*>?|\[[^\]]*\]?|\{[^}]*\}?|\([^)]*\)?)$/,
  /^(?:\{\w*\}\W|[#%@]\{|\$\(|\$\d$|\$env:|%\w+%$|%[sdv(]|__\w+__$|@[\w.]+@$|enc[([]|!vault)/,
  /\$\{(?!\d\w)|\{\{(?!\d)|\[redacted\]/,
  // A Chinese description of the value, or an instruction to fill it in.
  /^(?=\W+$).*(?:[你您请填]|密[码钥文]|秘钥|口令|令牌|授权码|替换|改|设置|自定义|随机|留空|为空|省略|隐藏|脱敏|同上|这里|此处|的|值)/,
  // Blanked out, or to be filled in.
  /\*\*\*|\.\.\.|…|xxxxx|^(?:[a-z]+[-_])?x+$|^[^\w一-龥]+$|^your|example(?:key)?$|^change[-_ ]?(?:me|it|this)(?![a-z\d])/,
  /(?:^|[-_ ])(?:your|replace|placeholder|insert|todo|dummy|fake|sample|example)(?![^-_ ])|(?:word|pass|key|token|secret|goes)[-_ ]?here$/,
  /^(?:my|the|new|old|some)?[-_]?(?:pass(?:word|wd|phrase)?|pwd|pw|token|(?:api[-_]?)?key|redacted)$/,
]);

/** Algorithms, encodings, types and units. With numbers, they look like passwords: `argon2id`, `AES-256-GCM`, `8-20`. */
const TECHNICAL_WORDS = new Set(
  splitWordList(`sha md aes des rsa ecdsa ecdh ecdhe dhe erc eip bip gpt compatible based compliant encoded ed x p secp curve sm hs rs es ps rc hmac argon id pbkdf pkcs blake chacha poly crc
  gcm cbc ecb ctr oaep padding with withrsa scram caching native password bcrypt scrypt salt hash crypt base url hex utf mb tls tlsv ssl wpa psk
  sae personal enterprise oauth fido fa mfa jwt rfc iso cve fips nist sp ipv http int uint float varchar nvarchar char string
  text array v bit bits byte bytes chars character characters digit digits
  days min ms d h m s k b r u i`),
);
/** A product with its version, or a domain. Either is a password only after an explicit label. */
const PRODUCT = /^(?:win(?:dows)?|android|ios|python|java|jdk|mysql)[-\d.]{0,4}$(?<!\d{3})|\.(?:com|cn|org|net|io)$/i;
/** A keyword or a type, which is no password even in a setting. */
const KEYWORD = /^(?:null|nil|none|true|false|yes|off|undefined|empty|str|string|required|optional|(?:en|dis)abled)$/i;
const TYPE_NAME = /^[A-Z][A-Za-z]+(?:Str|String|Control|Sequence|Field|Array|Type|Config|Ref)$/;
/** Words that describe a password or its field. */
const DESCRIPTIONS = new Set(
  splitWordList(`blank unset default auto number integer boolean bool
  any unknown object option options mandatory hidden plain plaintext cleartext value input strong weak medium secure
  random invalid incorrect correct wrong same include omit same-origin read write inherit bearer basic authorization
  flag argument parameter switch when with field prompt text bytes missing pending nothing something`),
);
/** The endings of English words that describe, as in `encrypted` and `authentication`. */
const DESCRIBING_WORD = /^[A-Za-z-]+(?:ed|tion|ment|ble|less|ive|ally|ity)$/;
const SENTENCE_WORDS = new Set(
  splitWordList(
    "the a an is are be must should not to of for in or and at your please enter required invalid characters",
  ),
);
const SECRET_WORDS = new Set(
  splitWordList(
    "pass password passwd passphrase pwd pw secret secrets token key hash hashed credential credentials auth",
  ),
);
/** Technical terms with digits, which count as plain words. */
const WORD_WITH_DIGITS =
  /b(?:ase)?(?:16|32|64)|sha-?(?:1|256|384|512)|md5|utf-?(?:8|16)|ed25519|oauth2|x509|int(?:32|64)/gi;

/** Splits `value` into lower-case words and numbers: `apiV3Key` gives api, v, 3 and key. */
const tokenizeValue = (value: string): string[] =>
  (value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((part) => part.toLowerCase());
const hasSecretWord = (value: string): boolean => tokenizeValue(value).some((part) => SECRET_WORDS.has(part));
const isNumber = (part: string): boolean => part < "a";

/** True if the value looks generated: hexadecimal, or mostly tokens that are not pronounceable words. */
export function isRandomLooking(fullValue: string): boolean {
  const value = fullValue.slice(0, MAX_SAMPLE_LENGTH);
  if (value.length >= 16 && /^(?:0x)?[\da-fA-F-]+$/.test(value)) return /\d/.test(value);
  const parts = tokenizeValue(value.replace(WORD_WITH_DIGITS, "Term"));
  const numbers = parts.filter(isNumber).length;
  const nonWords = parts.filter((part) => /^[a-z]$|^[^\daeiouy]+$|[^\daeiouy]{5}/.test(part));
  if (parts.some((part) => part.length >= 20) || nonWords.some((part) => part.length >= 12)) return true;
  return parts.length >= 4 && (nonWords.length + numbers) * 2 > parts.length && (numbers > 1 || nonWords.length > 2);
}

/** `AES-256-GCM`, `8-20`, `2026-01-05`. `mysql123` and `salt2024` are passwords. */
function isTechnicalTerm(value: string): boolean {
  if (/^\d{1,4}(?:[-~/.]\d{1,6})+(?:T[\d:.]+Z?)?$|^\d{1,3}[+%]?$/.test(value)) return true;
  if (/123|666|888|99|20[12]\d|\d{6}|#\d{3}|[!@$%^&*]/.test(value)) return false;
  const words = tokenizeValue(value.replace(/\(.*/, "").replace("OAuth", "oauth")).filter((part) => !isNumber(part));
  if (words.length > 1 && words.every((word) => word.length === 1)) return false;
  return words.some((word) => word !== "password") && words.every((word) => TECHNICAL_WORDS.has(word));
}

/** `$DB_PASS`, `DB_PASSWORD`, `/run/secrets/db`, `certs/server.key`, a URL or a regular expression. */
function isReference(value: string): boolean {
  if (
    /^(?:https?|file|vault|op|arn):|^\^.*\$$|^\/\^|\(\?[=:]|\\[wds][*+{\]]|\]\(http|^[~^]\d+\.\d+\.|^[A-Z]:[\\/]/.test(
      value,
    )
  )
    return true;
  if (/^\$[a-zA-Z_]+\d$/.test(value)) return hasSecretWord(value) || value === value.toUpperCase();
  const variable =
    /^\$[a-zA-Z_]+(?:$|[-[.:])|^\$[A-Z][A-Z\d_]+$|^[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+$|^[:@][a-z_]*(?:p[aw]|secret|token|key)[a-z_]*$/;
  const path =
    /^[.~]*\/(?![A-Z]\w*\d\w*$)[\w./:-]*$|^[\w./-]+\.(?:pem|key|pub|json|txt|ya?ml|p12|jks|env|html|[jt]sx?|py|php)$/;
  return (variable.test(value) || path.test(value)) && !isRandomLooking(value);
}

export function isPlaceholder(fullValue: string): boolean {
  const value = fullValue.slice(0, MAX_SAMPLE_LENGTH);
  return PLACEHOLDER.test(value.toLowerCase()) || isReference(value);
}

/** `settings.password`, `hash(input)`, `args[1]`, `Option<String>`. `Admin(2024)` and `Lin.Wei88` are passwords. */
function isExpression(value: string): boolean {
  if (/^[A-Z][a-z]+\(\d{4,}\)|\)\w|<\d/.test(value)) return false;
  const [, head] =
    /^[!&*@(]*([A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$][\w$]*)*)(?:!?[([<]|[!?]?$)/.exec(value) ?? [];
  if (!head || isRandomLooking(head)) return false;
  if (/[([<]/.test(value)) return true;
  // An identifier has at most one digit, at its end.
  return /[.:>]|^[!&*]/.test(value) && !/\d[\da-z]|^[A-Z].*\d$/.test(head.replace(WORD_WITH_DIGITS, ""));
}

/** True for an identifier that names a secret: `hashedPassword`, `userInput`, `auth/resetPassword`. */
function isName(value: string): boolean {
  const parts = tokenizeValue(value);
  // Mixed styles (`redis_Pw9`, `dbPass1`) and names like `superSecret` or `AdminPass` are passwords.
  const isPasswordStyle = /^#?[A-Z].*(?:\d|Pass(?:word)?$)|[a-z]_[A-Z].*\d|[a-z]Pass\d$/.test(value);
  if (
    parts.length < 2 ||
    isPasswordStyle ||
    /^(?:super|my|strong|very|top)$/.test(parts[0] ?? "") ||
    isRandomLooking(value)
  )
    return false;
  return (hasSecretWord(value) || DESCRIPTIONS.has(parts.at(-1) ?? "")) && /^[#.]?[A-Za-z_/.:-]*\d?$/.test(value);
}

/** A string that names a field, a route, a selector or a resource, and the word "password" as a caption. */
const isFieldName = (value: string): boolean =>
  /^Passw[a-z]+$|^[A-Za-z]+:$|^[a-z]+\|[a-z]/.test(value) ||
  (isName(value) &&
    /^[^A-Z]\D*$/.test(value) &&
    /[#/.:]|^(?:current|new|old|confirm|reset|user|login|input|id|x|pref|password)[-_A-Z]|credentials$/.test(value));

/** Has a digit or a symbol where no word would. */
const hasPasswordCharacters = (value: string): boolean =>
  /\d|\w[!@#$%^&*+=?~]+\w|[@#$%]$/.test(value.replace(WORD_WITH_DIGITS, "")) || isRandomLooking(value);

function isPassphrase(value: string, confidence: Confidence): boolean {
  // An app password of a mail service: four groups of four letters.
  if (/^[a-z]{4}(?: [a-z]{4}){3}$/.test(value) && isRandomLooking(value.replaceAll(" ", ""))) return true;
  if (confidence === "setting") return !hasSecretWord(value);
  const isSentence = tokenizeValue(value).some((word) => SENTENCE_WORDS.has(word) || SECRET_WORDS.has(word));
  return confidence === "literal" && !isSentence && !/^[A-Z][a-z ]+\W?$/.test(value);
}

function isPassword(value: string, confidence: Confidence): boolean {
  if (value.includes(" ")) return isPassphrase(value, confidence);
  if (confidence === "setting") return true;
  if (isFieldName(value)) return false;
  if (confidence === "literal") return true;
  // The second pattern is the next setting or attribute, as in `rules={rules2}`.
  if (isName(value) || /^[a-z_]{3,}=[^=]/.test(value)) return false;
  if (hasPasswordCharacters(value)) return true;
  if ((SECRET_WORDS.has(value) || SENTENCE_WORDS.has(value)) && value !== "secret") return false;
  return confidence === "bare" && /^[!@#]?[\p{L}_.-]+!*$/u.test(value) && !DESCRIBING_WORD.test(value);
}

function matchesKind(value: string, kind: SecretKind, confidence: Confidence): boolean {
  if (kind === "password") return isPassword(value, confidence);
  const isRandom = !value.includes(" ") && isRandomLooking(value);
  // An inner `=` indicates a cookie list, which `findCookieSecrets` masks while keeping the names.
  if (kind === "key")
    return isRandom && /^[\w+/.~:%|-]+=*$(?<!\.[a-z]{3,4})/.test(value) && /[A-Za-z]|\d{16}/.test(value);
  if (isRandom) return true;
  if (confidence === "setting" && kind === "secret") return isPassword(value, confidence);
  if (confidence === "setting" && /^[\w-]+$/.test(value) && !isName(value))
    return value.length >= 12 || /\d/.test(value);
  // 24 letters is too long for a variable name.
  if (kind === "secret" && confidence !== "hinted" && /^[A-Za-z-]{24,}$/.test(value)) return true;
  if (kind === "secret" && confidence === "literal") return isPassword(value, confidence);
  // `my-app-secret-v2` and `tls-cert-2026` are resource names.
  if (confidence !== "literal" && /^[a-z]+(?:[-_.][a-z]+)+[-_](?:v?\d\d?|20\d\d)$/.test(value)) return false;
  if (kind === "secret" && /^[A-Za-z]+$/.test(value)) return isPassword(value, confidence);
  return /\d\d\d|\d[A-Za-z]|\w[!@#$%^&*]/.test(value) && /[A-Za-z]|\d{16}/.test(value) && isPassword(value, confidence);
}

/** After a label, `a.b` is code only if it could yield a secret: `getpass()`, `args.password`, `env.DB`, YAML's `*alias`. */
const READS_SECRET = combinePatterns([
  /[([<]|^[!&*][a-z_]+$|[.:>].*(?:[Pp](?:ass|w)|[Ss]ecret|[Tt]oken|[Kk]ey|[a-z][A-Z]|[A-Z]{3}|_)/,
  /\b(?:env|var|this|self|config|settings|args|form|row|user|data)\.|\.(?:value|text|data|result|[Ss]tring)$/,
]);

const MIN_LENGTHS: Record<SecretKind | Confidence, number> = {
  password: 3,
  secret: 6,
  token: 8,
  key: 16,
  literal: 3,
  setting: 3,
  bare: 4,
  hinted: 6,
};

/** Whether `fullValue` is a secret, given the `kind` of its label and the `confidence` of its position. */
export function isSecret(fullValue: string, kind: SecretKind, confidence: Confidence): boolean {
  const value = fullValue.slice(0, MAX_SAMPLE_LENGTH);
  if (
    value.length < Math.max(MIN_LENGTHS[kind], MIN_LENGTHS[confidence]) ||
    KEYWORD.test(value) ||
    TYPE_NAME.test(value)
  )
    return false;
  // Shell variables are not in camel case, so `$unShine` refers to one only if it names a secret.
  if (confidence === "setting" && kind === "password" && /^\$[a-z]+[A-Z][a-z]+$/.test(value))
    return !hasSecretWord(value);
  if (!matchesKind(value, kind, confidence) || isPlaceholder(value)) return false;
  const isCode = isExpression(value) && (confidence === "hinted" || READS_SECRET.test(value));
  if (confidence === "setting") return !isCode;
  // Outside ASCII, a value without digits is a translated caption.
  if (/[^ -~]/.test(value) && !/^[!-~À-ԯ]*\d[!-~À-ԯ]*$|^\S+\d{3}[!-~]*$/.test(value)) return false;
  const isQuotedDate = kind === "password" && confidence === "literal" && /^\d{4}\W/.test(value);
  if (DESCRIPTIONS.has(value.toLowerCase()) || (isTechnicalTerm(value) && !isQuotedDate)) return false;
  if (PRODUCT.test(value)) return confidence !== "hinted";
  return confidence === "literal" || !isCode;
}
