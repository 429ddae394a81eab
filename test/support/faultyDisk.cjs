// Preloaded with --require. At file operation number FAULT_AT, FAULT="kill" kills the process, and FAULT="full" makes
// that write and all later ones fail with ENOSPC.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { isMainThread } = require("node:worker_threads");

const { FAULT, FAULT_AT, FAULT_COUNT_FILE } = process.env;
const writeFile = fs.writeFileSync;
let operationCount = 0;

function patchFsFunction(name, needsDiskSpace) {
  const original = fs[name];
  fs[name] = (target, ...rest) => {
    // Descriptors 1 and 2 are stdout and stderr.
    if (target === 1 || target === 2) return original(target, ...rest);
    if (++operationCount < Number(FAULT_AT) || (FAULT === "full" && !needsDiskSpace)) return original(target, ...rest);
    // Simulates a partial write.
    if (name === "writeFileSync") original(target, rest[0].slice(0, rest[0].length / 2));
    if (FAULT === "kill") process.kill(process.pid, "SIGKILL");
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  };
}

if (isMainThread) {
  patchFsFunction("writeFileSync", true);
  patchFsFunction("writeSync", true);
  patchFsFunction("renameSync", false);
  patchFsFunction("rmSync", false);
  syncBuiltinESMExports();
  if (FAULT_COUNT_FILE) process.on("exit", () => writeFile(FAULT_COUNT_FILE, String(operationCount)));
}
