import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";

/**
 * Returns the exports of the TypeScript file at `path`, which Node 20 cannot import. Reading a missing export throws,
 * as an import would, because neither tsc nor a rename follows `path`.
 */
export function loadSource(path) {
  const entry = fileURLToPath(new URL(`../${path}`, import.meta.url));
  const { outputFiles } = buildSync({ entryPoints: [entry], bundle: true, platform: "node", write: false });
  const module = {};
  compileFunction(outputFiles[0].text, ["module", "require"])(module, createRequire(import.meta.url));
  return new Proxy(module.exports, {
    get(exports, name) {
      if (!(name in exports)) throw new Error(`${path} has no export named ${String(name)}.`);
      return exports[name];
    },
  });
}
