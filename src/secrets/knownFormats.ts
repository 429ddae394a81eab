// Finds secrets by their format alone, without a label: API keys, private keys and recovery phrases.

import type { Range } from "../markdown/parse/blocks.ts";
import { combinePatterns, createPatternRule, iterateMatches, type SecretRule, splitWordList } from "./rule.ts";
import { isPlaceholder, isRandomLooking } from "./values.ts";

/**
 * The prefixes come from the default rules of Gitleaks (https://github.com/gitleaks/gitleaks, MIT licence), as of commit
 * b58d3f1 of July 2026, after version 8.30.1. Its exact lengths are left out, since a pasted key is often cut short.
 */
const GITLEAKS_PREFIXES = `
  A3-[A-Z\\d]{6}- ABSK AGE-SECRET-KEY-1 AIza AKCp API-(?=[A-Z\\d]{26}) CLOJARS_ EAA[ACM] EZ[AT]K FLWSECK[-_] GR1348941 HRKU-
  LTAI PMAK- SG\\. SK(?=[\\da-f]{32}) api_org_ bedrock-api-key- cmVmd dapi do[opr]_v1_ dp\\.pt\\. dt0c01\\. duffel_(?:test|live)_
  eyJrIjoi fio-u- fm[12][ar]?_ fo1_ gh[oprsu]_ github_pat_ gl(?:agent|cbt|dt|ffct|ft|imt|oas|pat|ptt|rt|soat)- gl(?:c|sa)_ hf_
  hv[bs]\\. ico- lin_api_ npm_ ntn_ ops_eyJ p8e- pat(?=\\w{14}\\.[\\da-f]{64}) [ps]at\\.(?=[\\w-]{22}\\.) pnu_ pplx-
  pscale_(?:oauth|pw|tkn)_ pul- pypi- rdme_ rk_(?:live|prod|test)_ rubygems_ s-s4t2(?:af|ud)- sgp_ sha256~ shippo_(?:live|test)_
  shp(?:at|ca|pa|ss)_ sk[-_] sm_[aps]at_ sntry[su]_ sq0atp- tk-us- xapp- xkeysib- xox[abeoprs][-.]`;
/** Services that those rules lack, among them Chinese clouds and the newer model hosts. */
const OTHER_PREFIXES = `
  AKID AKLT ATATT GOCSPX- SCT(?=\\d) SEC(?=[\\da-f]{64}) bce-v3/ dckr_pat_ gsk_ lsv2_ nvapi- pcsk_ r8_ sb_secret_ sbp_ tskey- tvly- whsec_ xai- ya29\\.`;

const PREFIX = splitWordList(`${GITLEAKS_PREFIXES} ${OTHER_PREFIXES}`).join("|");
/** A key may follow an underscore, an escaped line break, or a percent-encoded character. */
const KEY_START = /(?:\b|(?<=_|\\[nt]|%\w\w))/.source;
const PREFIXED = new RegExp(`${KEY_START}(?:${PREFIX})[\\w-]{12}[\\w+/-]*(?:\\.[\\w+/-]{6}[\\w+/-]*){0,9}=*`, "g");

const UNPREFIXED = combinePatterns(
  [
    // JSON web tokens, AWS key ids, Telegram bots, Zhipu, Azure applications, Terraform Cloud and Discord bots.
    /eyJ(?<![\w-]{4})[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*/,
    /\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}\b/,
    /(?<!\d)\d{8,10}:AA[\w-]{30}[\w-]*/,
    /\b[\da-f]{32}\.[a-zA-Z\d]{16}\b/,
    /\b[\w~.]{3}\dQ~[\w~.-]{31,34}/,
    /\b\w{14}\.atlasv1\.[\w=-]{60}[\w=-]*/,
    /\b[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27}[\w-]*/,
  ],
  "g",
);

/** URLs with a key in their path, such as chat webhooks. */
const KEY_IN_PATH =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|\/api\/webhooks\/\d{1,30}|\/bot\/v2\/hook|\.webhook\.office\.com\/webhookb2|api\.day\.app|infura\.io\/v3|alchemy\.com\/v2)\/([\w@/-]{12}[\w@/-]*)/g;

/** The separator between two lines of a private key, also in a block quote or a string literal. */
const BREAK = /(?:[\s>"'+,]|\\{1,2}[nr]){1,40}/.source;
const PRIVATE_KEY = new RegExp(
  `(?:PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \\d{1,3})(?:${BREAK}[A-Z][\\w-]{3,12}: [^\\n\\\\]{1,80}){0,4}(?:${BREAK})?` +
    `([A-Za-z\\d/][A-Za-z\\d+/=]{15}[A-Za-z\\d+/=]*(?:${BREAK}[A-Za-z\\d+/=]{16}[A-Za-z\\d+/=]*){0,400}` +
    `(?:(?:${BREAK}[A-Za-z\\d+/=]{1,15}){1,2}(?=${BREAK}-----END))?)`,
  "g",
);
/** `-----BEGIN` in base64, as Kubernetes keeps keys and certificates. */
const ENCODED_PEM = /LS0tLS1CRUdJTi[\w+/=]+/g;

const isRandom = (value: string): boolean => !isPlaceholder(value) && isRandomLooking(value);
/** The prefix is excluded from the randomness test, so that `hf_hub_download_timeout` is not taken for a key. */
const isVendorKey = (value: string): boolean =>
  value.length >= 19 && !isPlaceholder(value) && (isRandomLooking(value.slice(4)) || /\d[a-zA-Z\d]{12}/.test(value));

const KEY_RULES = [
  createPatternRule(PREFIXED, isVendorKey),
  createPatternRule(UNPREFIXED, (value) => !isPlaceholder(value)),
  createPatternRule(KEY_IN_PATH, isRandom),
  createPatternRule(ENCODED_PEM, (value) => Buffer.from(value.slice(0, 64), "base64").includes("PRIVATE")),
];
const LONG_WORD = /(?<![\w~+/.:=%@\\-]|;base64,)[\w~+/.:=%@\\-]{19}[\w~+/.:=%@\\-]*/g;
const GENERATED_TOKEN = /\d[a-zA-Z]+\d|[a-zA-Z\d]{16}/;

/** Runs `KEY_RULES` only on long words that mix digits and letters or have 16 alphanumerics in a row. */
function* findApiKeys(text: string): Generator<Range> {
  for (const { index: matchOffset, 0: word } of iterateMatches(LONG_WORD, text)) {
    for (const find of GENERATED_TOKEN.test(word) ? KEY_RULES : [])
      for (const { start, end } of find(word)) yield { start: matchOffset + start, end: matchOffset + end };
  }
}

const RECOVERY_PHRASE =
  /(?:mnemonic|(?:seed|recovery)[ _]phrase|助记词)(?: is|是)?["':：= ]{1,5}((?:[a-z]{3,8} ){11,23}[a-z]{3,8})/gi;

export const KNOWN_FORMAT_RULES: SecretRule[] = [
  findApiKeys,
  createPatternRule(PRIVATE_KEY),
  createPatternRule(RECOVERY_PHRASE, (words) => !/\b(?:the|and|that|with|for|are|your)\b/.test(words)),
];
