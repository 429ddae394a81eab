// Prints the tables of docs/benchmarks.md. Arguments choose sections: `npm run bench -- import search`.
import { availableParallelism, cpus } from "node:os";
import { measureImport, measureMemory } from "./archive.js";
import { measureGrowth, measurePack, measurePathologicalInput } from "./growth.js";
import { measureHtmlExport } from "./html.js";
import { measureLive as live } from "./live.js";
import { measureReaders } from "./readers.js";
import { measureSearch } from "./search.js";
import { measureStartUp as start } from "./startUp.js";

const SECTIONS = {
  start,
  pack: measurePack,
  live,
  import: measureImport,
  memory: measureMemory,
  html: measureHtmlExport,
  readers: measureReaders,
  search: measureSearch,
  growth: measureGrowth,
  awkward: measurePathologicalInput,
};

const requestedSections = process.argv.slice(2);
const unknownSection = requestedSections.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknownSection) {
  console.error(`There is no section ${unknownSection}. Choose from: ${Object.keys(SECTIONS).join(", ")}.`);
  process.exit(2);
}
console.log(
  `Node ${process.versions.node}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
);
for (const name of requestedSections.length > 0 ? requestedSections : Object.keys(SECTIONS)) await SECTIONS[name]();
