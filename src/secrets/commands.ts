// Finds passwords on command lines. A descriptive flag, such as `--password`, is handled by labelled.ts.

import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";
import { parseValue } from "./parseValue.ts";
import { createPatternRule, iterateMatches, type SecretRule } from "./rule.ts";
import { isSecret } from "./values.ts";

/** For each family of commands, the pattern that directly precedes the password. */
const COMMANDS: [names: string, prefix: RegExp][] = [
  ["mysql[a-z]*|mariadb|mariadb-dump|7za?|rar|unrar", / -p(?=\S)/],
  [
    "sshpass|mongo[a-z]*|(?:docker|podman|helm registry|az|oc|cf|nerdctl) login|jmeter|useradd|beeline|xfreerdp",
    / -p ?| \/p:/,
  ],
  ["redis-cli|valkey-cli|redis-benchmark", / -a | AUTH /],
  ["6379(?:\\[\\d+\\])?>", /^ auth /i],
  ["sqlcmd|bcp|isql|osql|zip|unzip|ipmitool|mosquitto_[ps]ub", / -P ?/],
  ["ldap(?:search|add|modify|delete|whoami|passwd)|security add-generic-password", / -w /],
  ["curl|https?|etcdctl|lftp", / (?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:,"']{0,60}[:,](?!\/)/],
  ["smbclient|rpcclient", / -U ?["']?[^\s%]{1,60}%/],
  ["openssl", / (?:-k |-pass(?:in|out|word)? pass:)/],
  ["plink|pscp|putty", / -pw /],
  ["sqlplus|expdp|impdp|rman", / \w{1,30}\//],
  ["htpasswd", / -\w{0,3}b\w{0,3} (?:\S*[./]\S* )?\S+ /],
  ["rabbitmqctl (?:add_user|change_password)|net user|mc alias set \\S+ \\S+", /^ \S+ /],
  ["mosquitto_passwd", /^ -b \S+ \S+ /],
  ["net use", / \/user:\S+ /],
  ["ssh-keygen", / -[NP] /],
  ["ConvertTo-SecureString", /^ (?:-String )?/],
  ["IDENTIFIED", /^ (?:WITH \w+ )?BY /],
  ["identified", /^ (?:with \w+ )?by (?=["']|\w+;)/],
];

const COMMAND = new RegExp(`\\b(?:${COMMANDS.map(([names]) => `(${names})`).join("|")})(?:\\.exe)?(?= )`, "g");
/** A command's arguments, including lines continued with a backslash. */
const ARGUMENTS = /(?:\\\r?\n|[^\n|]){1,300}/y;
/** A password that is piped into the command that asks for it. */
const PIPED_PASSWORD =
  /\b(?:echo|printf)(?: -n)? ["']?(?:\w{1,30}:)?([^\s"'|]{3,100})(?=["']? ?\| ?(?:sudo -S|(?:sudo )?(?:chpasswd|passwd|kinit)|[^\n|]{0,100}--password-stdin))/g;

function* findCommandPasswords(text: string): Generator<Range> {
  for (const command of iterateMatches(COMMAND, text)) {
    const start = command.index + command[0].length;
    const [, prefixPattern] = COMMANDS.find((_, index) => command[index + 1] !== undefined) ?? [];
    const prefix = prefixPattern?.exec(matchAtOffset(ARGUMENTS, text, start)?.[0] ?? "");
    const value = prefix && parseValue(text, start + prefix.index + prefix[0].length);
    if (!value || value.text.startsWith("-") || /^\d+:\d+$/.test(value.text)) continue;
    // In `sqlplus scott/tiger@orcl`, the database follows the password.
    const password = prefix[0].endsWith("/") ? value.text.replace(/@[^@]*$/, "") : value.text;
    // After a space, the value may instead be the next word of a sentence about the flag.
    const isUnambiguous =
      value.quote || !prefix[0].endsWith(" ") || value.hasCodeAfter || value.endsLine || value.beforeFlag;
    if (isSecret(password, "password", isUnambiguous ? "literal" : password.length >= 8 ? "bare" : "hinted"))
      yield { start: value.start, end: value.end - (value.text.length - password.length) };
  }
}

/** In other commands, `-p` may be a port or a path, so it counts only directly after a user name. */
const AFTER_USER_FLAG = / (?:-[uU]|--user(?:name)?)[ =]?[^\s:]{1,60} -[pP] ?["']?([^\s"'`:/]{6,200})(?![^\s"'`])/g;

export const COMMAND_RULES: SecretRule[] = [
  createPatternRule(AFTER_USER_FLAG, (password) => isSecret(password, "password", "hinted")),
  findCommandPasswords,
  createPatternRule(PIPED_PASSWORD, (password) => isSecret(password, "password", "literal")),
];
