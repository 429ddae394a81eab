// Separates a response's API identifiers, which a bug report may show, from keys and values that a user wrote.
import { isObject, type JsonObject } from "../../shared/json.ts";

/** Common words in the identifiers of chat sites and firewalls. An identifier made only of these reveals no user data. */
const API_WORDS = new Set(
  `access account action active agent allow answer api app application archive archived arguments args artifact asset
  assistant async at attachment audio author auto backend ban before biz block blocked body bot branch cache call can
  canvas capabilities captcha card challenge channel charset chat child children chunk citation cite client cloudflare
  cloudfront code collection complete completed config content context continuation continue control conversation count
  create created current cursor data date default delete deleted delta description detail dialog dialogue display
  document done edge edit elapsed element email enabled end entity entries entry envelope error event expires extra
  failed feedback field file filter finish finished first flag folder format fragment from function gizmo group has
  header hidden history hit html human id image in incomplete index info input inserted invalid is item json key kind
  label language last leaf legacy length limit link list locale mapping media merge message meta metadata mime miss
  mobile mode model modified more msg name new next nginx node not number object of offset ok old open order org
  organization origin output owner page pagination parameters params parent part path payload pending permission phase
  phone piece pinned plain plan prev previous profile progress project prompt query queries question reason reasoning
  recipient record reference regenerate replace replies reply request reset response result role root round row schema
  search secs section segment sender seq session settings share size slug snapshot snippet source stage starred start
  state status step success successfully summary system tag temporary text think thinking thought thread time timestamp
  tip title to token tool topic total tree truncated ts turn type uid unknown update updated url usage use user utf uuid
  value variables variant version visible vision web weight wip workspace`.split(/\s+/),
);

/** The last word of a field whose values come from a fixed set. */
const ENUM_WORD = /^(type|kind|role|sender|status|state|mode|control|phase|channel|capabilities)$/;
/** Fields that contain a request's result code. Any other `code` may be user data, such as a postcode. */
const RESULT_FIELD = /^(biz_?|error_?|err_?|status_?)?(code|status)$/i;
/** The maximum depth of a response envelope, as in `error.details.error_code`. Deeper values are user records. */
const ENVELOPE_DEPTH = 3;
const MAX_RESULT_CODE = 99_999;
const FIELD_NAME = /^_{0,2}[a-z][a-zA-Z]*(_[a-z]+)*(_?v?\d{1,2})?$/;
/** Matches UPPER_CASE and snake_case. A single lowercase word could be user text, and two capitals could be initials. */
const ENUM_VALUE = /^(?=.{3})([A-Z]+(_[A-Z]+)*|[a-z]+(_[a-z]+)+)$/;
/** An API change adds few enum values. If more than this and more than half are unknown, none of those is printed. */
const TYPICAL_NEW_VALUE_COUNT = 2;
const MAX_NAME_LENGTH = 40;
/** A word counts as user data if its first `STEM_LENGTH` letters occur in the response's text. */
const STEM_LENGTH = 5;
/** Each unknown word costs a scan of the whole text. Words beyond this count are redacted. */
const MAX_UNKNOWN_WORD_COUNT = 200;

/** The position of a value in a response's JSON. */
export interface JsonPosition {
  /** The key of the value, or of the array that contains it. Empty if that key is redacted. */
  key: string;
  depth: number;
  isInArray: boolean;
  isFreeForm: boolean;
}

const splitIdentifier = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[a-z]{2})(?=\d)/g, " ")
    .toLowerCase()
    .split(/[\s_/;=-]+/)
    .filter(Boolean);

const isApiWord = (word: string): boolean =>
  API_WORDS.has(word) || API_WORDS.has(word.replace(/s$/, "")) || /^v?\d{1,2}$/.test(word);

/** One small number may be a version. Several could spell a date or a phone number. */
export const isMadeOfApiWords = (name: string): boolean =>
  name.length <= MAX_NAME_LENGTH &&
  /[a-z]/i.test(name) &&
  !/\d\D+\d/.test(name) &&
  splitIdentifier(name).every(isApiWord);

const isApiName = (name: string): boolean => /^[\w-]+$/.test(name) && isMadeOfApiWords(name);

const isEnumField = (key: string): boolean =>
  RESULT_FIELD.test(key) || ENUM_WORD.test(splitIdentifier(key.slice(0, MAX_NAME_LENGTH)).at(-1) ?? "");

const isInEnvelope = ({ depth, isInArray }: JsonPosition): boolean => depth <= ENVELOPE_DEPTH && !isInArray;

/** Whether the keys of `object` are field names. The keys of a map are user data, such as ids or titles. */
function isRecord(object: JsonObject, position: JsonPosition): boolean {
  const keys = Object.keys(object);
  // Sites rename envelope fields most often, and the envelope is never a map of user data.
  const isKnownKey = (key: string): boolean =>
    isApiName(key) || (isInEnvelope(position) && FIELD_NAME.test(key) && splitIdentifier(key).some(isApiWord));
  const knownKeyCount = keys.filter(isKnownKey).length;
  const types = new Set(Object.values(object).map((value) => (Array.isArray(value) ? "array" : typeof value)));
  return 2 * knownKeyCount > keys.length || (knownKeyCount > 0 && types.size > 1);
}

interface ValueIndex {
  /** The values of the fields that are not enums, in lower case. */
  userValues: Set<string>;
  /** `userValues` and all other strings that a user may have written, joined by line breaks. */
  userText: string;
  /** The strings in the fields that are enums. */
  enumValues: Set<string>;
}

function indexValues(json: unknown): ValueIndex {
  const userValues = new Set<string>();
  const enumValues = new Set<string>();
  const dataKeys: string[] = [];
  const pending: [string, unknown][] = [["", json]];
  for (const [key, value] of pending) {
    if (Array.isArray(value)) for (const item of value) pending.push([key, item]);
    else if (isObject(value)) for (const entry of Object.entries(value)) pending.push(entry);
    else if (!isEnumField(key)) userValues.add(String(value).toLowerCase());
    else if (typeof value === "string") enumValues.add(value);
    if (key && !FIELD_NAME.test(key)) dataKeys.push(key);
  }
  const notEnums = [...enumValues].filter((value) => !isApiName(value) && !ENUM_VALUE.test(value));
  return { userValues, userText: [...userValues, ...dataKeys, ...notEnums].join("\n").toLowerCase(), enumValues };
}

/** Decides which keys and values of one response may be printed. */
export class NameFilter {
  readonly #valueIndex: ValueIndex | undefined;
  readonly #stemMatches = new Map<string, boolean>();
  /** The unknown enum values that may be printed. */
  readonly #newValues: string[];

  /** If `json` is undefined, all unknown names are redacted. */
  constructor(json: unknown) {
    this.#valueIndex = json === undefined ? undefined : indexValues(json);
    const values = [...(this.#valueIndex?.enumValues ?? [])];
    const added = values.filter((value) => !isApiName(value) && ENUM_VALUE.test(value) && this.#isNewName(value));
    this.#newValues = added.length <= Math.max(TYPICAL_NEW_VALUE_COUNT, values.length / 2) ? added : [];
  }

  getPrintableKeys(object: JsonObject, position: JsonPosition): Set<string> {
    const mayBeNew = !position.isFreeForm && isRecord(object, position);
    const isPrintable = (key: string): boolean =>
      // A key with a hyphen can be a title, such as "new-project-plan".
      FIELD_NAME.test(key) && (isApiName(key) || (mayBeNew && this.#isNewName(key)));
    return new Set(Object.keys(object).filter(isPrintable));
  }

  isPrintableValue(value: unknown, position: JsonPosition): boolean {
    if (position.isFreeForm || !isEnumField(position.key)) return false;
    // Zero is the usual success code, and too common to reveal user data.
    if (value !== 0 && this.#valueIndex?.userValues.has(String(value).toLowerCase())) return false;
    if (typeof value === "string") return isApiName(value) || this.#newValues.includes(value);
    const isCode = Number.isInteger(value) && Math.abs(Number(value)) <= MAX_RESULT_CODE;
    return isCode && this.#valueIndex !== undefined && RESULT_FIELD.test(position.key) && isInEnvelope(position);
  }

  /** Whether none of the unknown words in `name` occurs in the response's user text. */
  #isNewName(name: string): boolean {
    if (name.length > MAX_NAME_LENGTH) return false;
    return splitIdentifier(name).every((word) => isApiWord(word) || !this.#isInUserText(word.slice(0, STEM_LENGTH)));
  }

  #isInUserText(stem: string): boolean {
    if (this.#valueIndex && !this.#stemMatches.has(stem) && this.#stemMatches.size < MAX_UNKNOWN_WORD_COUNT)
      this.#stemMatches.set(stem, this.#valueIndex.userText.includes(stem));
    return this.#stemMatches.get(stem) ?? true;
  }
}
