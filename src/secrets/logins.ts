// Finds unlabelled secrets by their context: a user name, a key id or an HTTP header.

import type { Range } from "../markdown/parse/blocks.ts";
import { combinePatterns, createPatternRule, createRange, iterateMatches, type SecretRule } from "./rule.ts";
import { isPlaceholder, isRandomLooking, isSecret } from "./values.ts";

/** In a URL or a data source name, any value but a placeholder counts as a password. */
const isLoginPassword = (value: string): boolean =>
  !isPlaceholder(value) && !/^(?:db|user)?_?pass\w{0,4}$(?<!\d)/i.test(value);
const isLikelyPassword = (value: string): boolean => isSecret(value, "password", "hinted");

/** `scheme://user:password@host`. Digits before a slash are a port. */
const IN_URL = /:\/\/[^\s:/"'`<>[\]]{0,100}:(?!\d{1,5}[/?,，)])([^\s/"`]{1,200}|[^\s"`@]{1,200})(?=@[\w[$<{-])/g;
/** A token as the user name of a URL, as in a Sentry DSN or a git remote. */
const AS_URL_USER = /:\/\/([\w-]{20,200})(?=(?::x-oauth-basic|:)?@\w)/g;
/** The data source names of Go and Oracle, and a line of `.pgpass`. */
const IN_DATA_SOURCE = combinePatterns(
  [
    /:([^\s:"'`]{3,100})(?=@(?:tcp|unix)?\()/,
    /jdbc:oracle:\w{3,4}:\w{1,30}\/([^\s"']{3,60})(?=@)/,
    /:[56]43\d:[\w*-]{1,60}:[\w*-]{1,60}:([^\s"'`]{3,100})/,
  ],
  "g",
);

const COMMON_USER_NAME = "(?:root|admin|administrator|sa|postgres|ubuntu)";

/** The second half of any `user/password` or `user:password`. */
const PAIR = /(?: \/ |[/:]|----)(?=([!#-&*+.\d?-Z^_a-z~-]{6,60})(?<![.?])(?![\w(]))/g;
/** Matches the text before a `PAIR` if it is a user name: labelled, common, or an e-mail address. */
const USER = combinePatterns([
  /(?:[账帐][号户密]|用户名?|密码|登录|\b(?:log ?in|sign in|credentials?|creds|account|auth|user(?:name|pwd)?|pass(?:word)?)\b)(?: (?:is|are|with|as|using))?[是为用:：=,"'`* ]*[\w.@-]+$/,
  new RegExp(`(?<![\\w+/.:=-])${COMMON_USER_NAME}$`),
  /(?<!(?:scp|rsync|git) .*)@[\w-]+\.[a-z.]+$/,
]);

function* findPasswordsAfterUser(text: string): Generator<Range> {
  for (const { index: matchOffset, 0: separator, 1: value = "" } of iterateMatches(PAIR, text)) {
    // Ports, file names and plain words are far more common in this position than passwords.
    if (!/[\d!#$%&*@]/.test(value) || /^[\w-]+\.[\w.-]+$/.test(value)) continue;
    const [, beforeHost] = /^(.+)@(?:\d+(?:\.\d+){3}|localhost)/.exec(value) ?? [];
    const password = beforeHost ?? value;
    if (!beforeHost && text.charAt(matchOffset + separator.length + value.length) === "/") continue;
    const isLogin = beforeHost || USER.test(text.slice(Math.max(0, matchOffset - 60), matchOffset).toLowerCase());
    if (isLogin && isLikelyPassword(password)) yield createRange(matchOffset + separator.length, password);
  }
}

/** A cloud's key id or an app id, and then its secret. */
const AFTER_KEY_ID =
  /\b(?:(?:AKIA|ASIA|LTAI|AKID|AKLT)\w{12,44}|wx[\da-f]{16}|AC[\da-f]{32}|cli_\w{16})[\s"'`,，:|/]{1,20}([\w+/=-]{20}[\w+/=-]*)/g;

const AUTH_SCHEME =
  /(?:\bbearer|authorization\\?["'\]]{0,2} ?[:=,] ?\\?["']?[a-z][\w-]{1,20}|\bbasic(?= [\w+/]{10,200}=)) +([\w.~+/:|-]{8}[\w.~+/:|-]*=*)/gi;

const COOKIE_HEADER =
  /(?:cookies?(?:_?str)?\\?["'\]]{0,2}[\s:=：,是为]{1,4}| -b )\$?\\?["'`]?((?:[\w.$%-]{1,80}=[^\s;'"`\\]*(?:; ?)?){1,1000})/gi;
const COOKIE = /([^\s;=]+)=([^\s;]*)/g;

/** Any cookie may be a session, so each with a session-like name or a random value counts. */
function* findCookieSecrets(text: string): Generator<Range> {
  for (const { index: matchOffset, 0: header, 1: list = "" } of iterateMatches(COOKIE_HEADER, text)) {
    for (const { index: offset, 1: name = "", 2: value = "" } of iterateMatches(COOKIE, list)) {
      const isLogin = /sess|sid|token|auth|login|remember|csrf/i.test(name) && isLikelyPassword(value);
      if (isLogin || (value.length >= 12 && isRandomLooking(value) && !isPlaceholder(value)))
        yield createRange(matchOffset + header.length - list.length + offset + name.length + 1, value);
    }
  }
}

/** A call that signs in, or the pair in `auth=("user", "password")`. */
const LOGIN_CALL =
  /(?:auth(?:enticate|entication)?|token|credentials?|provider|cred|log_?[io]n|sign_?in|connect(?:ion)?|client|\.build|mysqli|pdo|ftp|\.begin|basic|smtp)(?: ?[=:] ?[([]|\()([^()\]]{1,300}(?:\([^()]{0,40}\)[^()\]]{1,200})?)/gi;
const STRING = /(["'])([^"'\n]*)\1/g;
const ENDS_WITH_COMMON_USER_NAME = new RegExp(`["']${COMMON_USER_NAME}["'],$`);

/** An e-mail address, a host with its port, or a name such as `us-east-1` or `client01`. */
const OTHER_SETTING =
  /^[\w.+-]+@[\w-]+\.[a-z]|:\d+$|^[a-z]+(?:[-_.][a-z]+)+[-_]?\d{0,2}$|^(?:client|user|test|db|app)\d+$/;

/** The string after a common user name in any call or tuple, unless `:` or `=` makes it a field name. */
const AFTER_USER_STRING = new RegExp(`["']${COMMON_USER_NAME}["'], ?["']([^\\s"']{6,60})(?=["'](?! ?[:=]))`, "g");

/** Checks the positional strings of a `LOGIN_CALL`. The first is a user name, unless it is the only argument. */
function* findLoginArguments(text: string): Generator<Range> {
  for (const { index: matchOffset, 0: call, 1: list = "" } of iterateMatches(LOGIN_CALL, text)) {
    const takesOnlyLogin = /^(?:auth|cred|log_?[io]n|\.begin)/i.test(call);
    for (const { index: offset, 0: quoted, 2: value = "" } of iterateMatches(STRING, list)) {
      const before = list.slice(0, offset).trimEnd();
      const isLast = offset + quoted.length === list.length;
      if (OTHER_SETTING.test(value) || !(before.endsWith(",") || (takesOnlyLogin && isLast && before === ""))) continue;
      const followsUser = ENDS_WITH_COMMON_USER_NAME.test(before);
      const isSecond = takesOnlyLogin && isLast && /^["'][^"']*["'],$/.test(before);
      if (isSecret(value, "password", followsUser ? "literal" : isSecond ? "bare" : "hinted"))
        yield createRange(matchOffset + call.length - list.length + offset + 1, value);
    }
  }
}

export const LOGIN_RULES: SecretRule[] = [
  createPatternRule(IN_URL, isLoginPassword),
  createPatternRule(AS_URL_USER, isRandomLooking),
  createPatternRule(IN_DATA_SOURCE, isLoginPassword),
  findPasswordsAfterUser,
  createPatternRule(AFTER_KEY_ID, (value) => isSecret(value, "key", "literal")),
  createPatternRule(AUTH_SCHEME, (value) => isSecret(value, "token", "literal")),
  findCookieSecrets,
  findLoginArguments,
  createPatternRule(
    AFTER_USER_STRING,
    (value) => /[a-z]/i.test(value) && !OTHER_SETTING.test(value) && isLikelyPassword(value),
  ),
];
