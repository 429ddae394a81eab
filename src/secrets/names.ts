import { splitWordList } from "./rule.ts";

/** The kind of secret that a name indicates. Later kinds require a longer and more random value. */
export type SecretKind =
  /** Chosen by a person, so it may be any short word. */
  | "password"
  /** Such as `JWT_SECRET`: often chosen by a person, but longer. */
  | "secret"
  /** Issued by a service. */
  | "token"
  /** Such as `key` or `auth`, which more often name something harmless. */
  | "key";

/** Matches a substring of every name that `getSecretKind` might accept. */
export const NAME_PART =
  /pass|pw|psw|psk|secret|token|key|auth|cred|sess|cookie|bduss|pepper|salt|jwt|bearer|signature|(?:pin|iv|sk|ak|si[gd]|pat)(?![a-z])|密[码碼]|[密秘金私][钥鑰]|口令|令牌|凭[证据]|(?:授权|提取|访问|激活)码/gi;

/**
 * The name suffixes of each kind, without separators. The first match wins. A leading underscore requires a word
 * boundary, so that `_pass` does not match `compass`.
 */
const SUFFIXES_BY_KIND: [SecretKind | undefined, string[]][] = [
  [
    undefined,
    splitWordList(`publickey pubkey publishablekey primarykey foreignkey partitionkey sortkey cachekey idempotencykey rowkey objectkey
    routingkey tlssecret sitekey hostkey pagetoken nexttoken continuationtoken synctoken cancellationtoken eostoken bostoken padtoken
    proxypass cgipass uwsgipass grpcpass firstpass secondpass lastpass nextpass singlepass multipass renderpass lowpass highpass`),
  ],
  [
    "password",
    splitWordList(`password passwd passphrase passcode pwd psw pswd psk masterauth redisauth presharedkey _pass _pw pincode
    requirepass storepass keypass dbpass rootpass adminpass userpass sshpass smtppass mailpass sqlpass ftppass wifipass
    rootpw bindpw dbpw adminpw 密码 密碼 口令 授权码 提取码 访问码`),
  ],
  [
    "secret",
    splitWordList(`secret secretkey encryptkey encryptionkey aeskey deskey signingkey signkey jwtkey hmackey masterkey pepper apikey
    密钥 秘钥 密鑰 金鑰`),
  ],
  [
    "token",
    splitWordList(`token accesskey appkey authkey accountkey privatekey licensekey subscriptionkey authorization authcode
    credential credentials creds _auth phpsessid sessdata bduss connectsid 令牌 私钥 凭证 凭据 激活码`),
  ],
  ["key", splitWordList("key keys signature cookie secrets tokens _iv _sk _ak _sig _pat _salt _jwt _bearer")],
];

/** Trailing words that keep a name's kind. Others cancel it: `password_file`, `token_count`, `secret_name`. */
const NEUTRAL_WORDS = new Set(
  splitWordList(`v val value str string text plain raw data b base hex bytes enc prod production dev test staging live local old new
  default confirm confirmation again admin root db backup readonly master replica mysql redis postgres mongo`),
);
const ACTION_WORDS = new Set(
  splitWordList(`show hide toggle forgot reset change update enter invalid wrong weak missing expired incorrect bad has is use get
  find check validate verify label error err msg type field column col param header action route existing`),
);

/** Splits `name` into lower-case words: `datasource.adminPassword2` gives datasource, admin and password. */
const splitName = (name: string): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^ -~]+/g) ?? []).map((word) => word.toLowerCase());

export function getSecretKind(name: string): SecretKind | undefined {
  const words = splitName(name);
  // `sessionid` is a cookie, whereas `session_id` is far more often the id of a chat or a job.
  if (words.at(-1) === "id")
    return /(?:[Ss]essionid|[Ss]essionID|SESSIONID|NET_SessionId)$/.test(name) ? "token" : undefined;
  // Only the exact name `PIN` counts. Other spellings are usually hardware pins.
  if (name === "PIN") return "password";
  while (NEUTRAL_WORDS.has(words.at(-1) ?? "")) words.pop();
  const [joined, lastWord] = [words.join(""), `_${words.at(-1)}`];
  return SUFFIXES_BY_KIND.find(([, suffixes]) =>
    suffixes.some((suffix) => suffix === lastWord || joined.endsWith(suffix)),
  )?.[0];
}

/** True for names like `forgotPassword` or `INVALID_TOKEN`, whose value is usually a label, route or error code. */
export const isActionName = (name: string): boolean => splitName(name).some((word) => ACTION_WORDS.has(word));
