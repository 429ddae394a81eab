// The front matter of an existing chat file. The user's properties are copied as raw lines, which preserves their
// comments, order and quoting.
import { load } from "js-yaml";
import { splitFrontMatter } from "../../markdown/frontMatter.ts";
import { MANAGED_PROPERTIES, type ManagedProperties, toYamlString } from "../../render/frontMatter.ts";
import { asObject } from "../../shared/json.ts";
import { EDITABLE_PROPERTIES, type FileSignature, hashProperty } from "./fileSignature.ts";

/** One property with all its lines. A comment between properties is a `Property` with no `name`. */
export interface Property {
  name: string | undefined;
  lines: string;
}

/** Splits the front matter of `text` into properties. Undefined if it has none. Line ends must be `\n`. */
export function parseFrontMatter(text: string): { properties: Property[]; body: string } | undefined {
  const parts = splitFrontMatter(text);
  if (!parts) return undefined;
  // A line that starts with a space or a dash continues the previous property.
  const properties = parts.yaml
    .split(/(?<=\n)(?=[^\s-])/)
    .map((lines) => ({ name: /^["']?(\w+)["']?\s*:/.exec(lines)?.[1], lines }));
  return { properties, body: parts.body };
}

/** Undefined when the property is absent, or is not valid YAML. */
export function getPropertyValue(properties: Property[], name: string): unknown {
  const property = properties.find((candidate) => candidate.name === name);
  try {
    return property && asObject(load(property.lines))[name];
  } catch {
    return undefined;
  }
}

export const getGeneratedProperties = (properties: Property[]): ManagedProperties =>
  Object.fromEntries(MANAGED_PROPERTIES.map((name) => [name, getPropertyValue(properties, name)]));

/** Lists the properties that the user added, and the editable ones whose hash differs from that in `signature`. */
export function listUserProperties(properties: Property[], signature: FileSignature | undefined): Property[] {
  const changed = EDITABLE_PROPERTIES.filter(
    (name, index) =>
      signature?.properties &&
      !signature.properties.startsWith(hashProperty(getPropertyValue(properties, name)), 4 * index),
  );
  const isListed = (names: readonly string[], name = ""): boolean => names.includes(name);
  return properties.filter(({ name }) => isListed(changed, name) || !isListed(MANAGED_PROPERTIES, name));
}

/** Appends `alias` to the `aliases` property, which Obsidian uses to resolve links. */
export function addAlias(properties: Property[], alias: string): Property[] {
  const old = properties.find(({ name }) => name === "aliases");
  const value = getPropertyValue(properties, "aliases");
  const aliases = [value ?? []].flat().map(String);
  // Keep an `aliases` property that is not valid YAML unchanged.
  if (aliases.includes(alias) || (old && value === undefined)) return properties;
  const items = [...aliases, alias].map((item) => `  - ${toYamlString(item)}\n`);
  const added = { name: "aliases", lines: `aliases:\n${items.join("")}` };
  return old ? properties.map((property) => (property === old ? added : property)) : [...properties, added];
}

/** Appends `userProperties` to `frontMatter`. They replace generated properties of the same name. */
export function mergeUserProperties(frontMatter: string, userProperties: Property[]): string {
  const generated = parseFrontMatter(frontMatter)?.properties ?? [];
  const kept = generated.filter(({ name }) => !userProperties.some((property) => property.name === name));
  return `---\n${[...kept, ...userProperties].map(({ lines }) => lines).join("")}---\n`;
}
