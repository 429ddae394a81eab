import { readFileSync } from "node:fs";
import { type Msg, msg } from "../../i18n/msg.ts";
import { DswebError, getErrorProblem } from "../../shared/errors.ts";
import { asObject } from "../../shared/json.ts";
import { packageRoot } from "../../shared/paths.ts";
import {
  parseRecord,
  parseSiteRules,
  requireString,
  requireStrings,
  type SiteRules,
  throwInvalidField,
} from "./siteRules.ts";

export const RULE_FILE = "readonly.guard.json";

export interface Rule {
  id: string;
  forbids: string;
  /**
   * A match of any pattern is a violation. Many start with a rare token and a lookbehind, which is faster to search
   * for.
   */
  patterns: RegExp[];
  /**
   * Path prefixes. The rule applies to files under `only` (all files if it is empty), unless they are under `except`.
   */
  only: string[];
  except: string[];
}

export interface RuleFile {
  sites: Record<string, SiteRules>;
  /** The directories to scan, relative to the package directory. */
  scan: string[];
  thirdParty: string[];
  rules: Rule[];
}

export function createSelfCheckError(problem: Msg): DswebError {
  return new DswebError("self-check", msg("guard.failed", problem), msg("guard.reinstall"));
}

function parseRule(value: unknown, field: string): Rule {
  const rule = asObject(value);
  const patterns = requireStrings([rule.pattern].flat(), `${field}.pattern`);
  if (patterns.length === 0) throwInvalidField(`${field}.pattern`);
  return {
    id: requireString(rule.id, `${field}.id`),
    forbids: requireString(rule.forbids, `${field}.forbids`),
    patterns: patterns.map((pattern) => new RegExp(pattern, rule.ignoreCase ? "gi" : "g")),
    only: requireStrings(rule.only ?? [], `${field}.only`),
    except: requireStrings(rule.except ?? [], `${field}.except`),
  };
}

/** Combines the `writeEndpoints` of all `sites` into one pattern, so that a new site adds no pass over the code. */
function createWriteEndpointRule(sites: SiteRules[]): Rule {
  // Each alternative is anchored at its first slash or underscore, which halves the search time.
  const endpoints = sites
    .flatMap((site) => site.writeEndpoints)
    .map((endpoint) => {
      const [, prefix, rest] = /^([\w-]*\/|[a-z]+_)(.+)$/.exec(endpoint) ?? throwInvalidField("writeEndpoints");
      return `(?<=${prefix})${rest}`;
    });
  return {
    id: "write-endpoint",
    forbids: "an endpoint of a site that generates or changes something",
    patterns: [new RegExp(`[/_](?=[^\\s*/])(?:${endpoints.join("|")})`, "g")],
    only: [],
    except: [],
  };
}

function parseRuleFile(text: string): RuleFile {
  const file = asObject(JSON.parse(text));
  const sites = parseRecord(file.sites, "sites", parseSiteRules);
  if (Object.keys(sites).length === 0) throwInvalidField("sites");
  if (!Array.isArray(file.rules) || file.rules.length === 0) throwInvalidField("rules");
  return {
    sites,
    scan: requireStrings(file.scan, "scan"),
    thirdParty: requireStrings(file.thirdParty, "thirdParty"),
    rules: [
      createWriteEndpointRule(Object.values(sites)),
      ...file.rules.map((rule, index) => parseRule(rule, `rules.${index}`)),
    ],
  };
}

export function readRuleFile(): RuleFile {
  try {
    // An editor may have added a byte order mark, which `trim` removes.
    return parseRuleFile(readFileSync(packageRoot + RULE_FILE, "utf8").trim());
  } catch (error) {
    throw createSelfCheckError(msg("guard.invalidFile", RULE_FILE, getErrorProblem(error)));
  }
}

export function readSiteRules(site: string): SiteRules {
  const rules = readRuleFile().sites[site];
  if (!rules)
    throw createSelfCheckError(msg("guard.invalidFile", RULE_FILE, msg("guard.invalidField", `sites.${site}`)));
  return rules;
}
