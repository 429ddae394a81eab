// Playwright is 7 MB of JavaScript, and compiling it takes longer than starting the browser. This module caches V8's
// bytecode for it, as `module.enableCompileCache` would, which Node 20 lacks.
import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { writeAtomically } from "../shared/atomicWrite.ts";

/** A cache file starts with a CRC-32 of the source and the bytecode, since V8 compares only the source's length. */
const HEADER_BYTES = 4;

function computeHeader(source: Buffer, bytecode: Buffer): Buffer {
  return Buffer.from(Uint32Array.of(crc32(bytecode, crc32(source))).buffer);
}

/** Returns the bytecode in `cachePath`, or undefined if the file is unreadable, corrupt or not compiled from `source`. */
function readBytecode(cachePath: string, source: Buffer): Buffer | undefined {
  try {
    const file = readFileSync(cachePath);
    const bytecode = file.subarray(HEADER_BYTES);
    return computeHeader(source, bytecode).equals(file.subarray(0, HEADER_BYTES)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Loads the CommonJS module `filename` into `require.cache`, using the bytecode in `cachePath` if it is valid. Returns
 * a function that rewrites an invalid cache file. The later it is called, the more compiled functions the file has.
 */
export function loadWithCodeCache(filename: string, cachePath: string): () => void {
  const require = createRequire(filename);
  if (require.cache[filename]) return () => {};
  const source = readFileSync(filename);
  const cachedData = readBytecode(cachePath, source);
  const script = new Script(Module.wrap(source.toString()), { filename, cachedData });
  const module = new Module(filename);
  script.runInThisContext()(module.exports, require, module, filename, dirname(filename));
  require.cache[filename] = Object.assign(module, { filename, loaded: true });
  return () => {
    if (cachedData && !script.cachedDataRejected) return;
    const bytecode = script.createCachedData();
    try {
      writeAtomically(cachePath, `${cachePath}.tmp`, Buffer.concat([computeHeader(source, bytecode), bytecode]), false);
    } catch {
      // Without the cache, the next start is only slower.
    }
  };
}
