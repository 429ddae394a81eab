// The fallback rule for unknown syntax: finds a strongly secret-like word near a keyword such as "password".

import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";
import { combinePatterns, createRange, iterateMatches } from "./rule.ts";
import { isRandomLooking, isSecret } from "./values.ts";

/** A character of a password or key. `AT_START` asserts that such a word can start here. */
const CHARACTER = /[!#-&*+\--9;?-Z^_a-z~]/.source;
const AT_START = /(?<![^\s"'`(=:,<>\u0080-\uffff])/.source;
/** A word of 8 or more characters, matched from its first digit for speed. Group 1 is the text before that digit. */
const WORD = new RegExp(`\\d(?<=${AT_START}(${CHARACTER}{0,40})\\d)${CHARACTER}*(?<=${CHARACTER}{8})=*`, "g");
const CALL_OR_PATH = /[\w(]|:\/\//y;
const CONTEXT_LENGTH = 70;

// These are matched in lower case.
const PASSWORD_WORD = /passw|\bpwd\b|密[码碼]|口令/;
const LOGIN_WORD = /\bauth\b|\blog ?in\b|\broot\b|\badmin\b|[账帐][号户]/;
const SECRET_WORD = /passw|secret|token\b|api[ _-]?key|authorization|signing|密码|安全码|[密秘]钥|令牌/;
const KEY_WORD = combinePatterns([
  SECRET_WORD,
  /\bkey\b|\bsk\b|\bauth(?!ors?\b|ority)|login|credential|\bjwt|hmac|fernet|cipher|encrypt|community|dockerconfig/,
]);
/** Keywords for hashes, ids and public keys, which look like secrets. */
const HARMLESS_WORD =
  /public|ssh-|sha-?\d|md5|hash|commit|integrity|fingerprint|idempoten|[\W_]id\W*$|公钥|哈希|摘要|加密[后为]|提交/;
/** Matches before a quoted argument other than the first, as in `Client("app", "…")`. */
const IN_ARGUMENT = /\w\([^()]*, ?["']$/;

const hasBothCases = (word: string): boolean => /[a-z]/.test(word) && /[A-Z]/.test(word);

function isKey(word: string, before: string): boolean {
  if (word.length < 20 || !/^[\w+/-]+=*$/.test(word)) return false;
  // Hashes and ids are nearly always single-case, so such a word needs a `SECRET_WORD`. UUIDs never match.
  const hasEvidence = hasBothCases(word)
    ? KEY_WORD.test(before) || (IN_ARGUMENT.test(before) && !/^[a-z]+[-_]/.test(word))
    : /^\w{32,64}$/.test(word) && SECRET_WORD.test(before);
  return hasEvidence && !HARMLESS_WORD.test(before) && isSecret(word, "key", "hinted");
}

/** A path, an identifier, arithmetic, `name@version` or `user@host`. */
const CODE = /^\W|[/_*^=]|\.[a-z\d]|\d[%&][A-Za-z]|@v?\d\d?$|^[\w-]{3,}@[A-Za-z][\w-]*$/;

function isStrongPassword(word: string, context: string): boolean {
  if (word.length > 32 || CODE.test(word)) return false;
  // Near only a `LOGIN_WORD`, other operators and an issue number such as `Repo#12` also rule out a password.
  if (!PASSWORD_WORD.test(context) && (!LOGIN_WORD.test(context) || /[%&+]\w|#\d+$/.test(word))) return false;
  const isStrong =
    /^[A-Z]\d?[a-z@].*[!@#$%&]|^[a-z]+@(?:123|\d{4})\d*$/.test(word) || (hasBothCases(word) && isRandomLooking(word));
  return isStrong && isSecret(word, "password", "hinted");
}

export function* findNearbySecrets(text: string): Generator<Range> {
  for (const { index: digitOffset, 0: rest, 1: prefix = "" } of iterateMatches(WORD, text)) {
    const [tokenOffset, token] = [digitOffset - prefix.length, prefix + rest];
    const end = tokenOffset + token.length;
    if (token.startsWith("-") || !/[A-Za-z]/.test(token) || matchAtOffset(CALL_OR_PATH, text, end)) continue;
    const word = token.replace(/[.;?]$/, "");
    const before = text.slice(Math.max(0, tokenOffset - CONTEXT_LENGTH), tokenOffset).toLowerCase();
    const after = text.slice(end, end + CONTEXT_LENGTH / 2).toLowerCase();
    // A paragraph of one word, unless it is a formula, most likely answers a question for a password or a key.
    const isAlone = /^\s*$|\n\r?\n$/.test(before) && /^\s*$|^\r?\n\r?\n/.test(after) && !/[*^$%]/.test(word);
    const label = isAlone ? `${before} login key` : before;
    if (isKey(word, label) || isStrongPassword(word, label + after)) yield createRange(tokenOffset, word);
  }
}
