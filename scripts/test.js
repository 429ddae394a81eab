// Runs the tests on a current build. Further arguments go to vitest.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import "./setup.js";

// Imported after setup.js, which installs the dependencies of this module in a fresh clone.
const { ensureTestTools } = await import("./testTools.js");
ensureTestTools();
const vitest = fileURLToPath(new URL("../node_modules/vitest/vitest.mjs", import.meta.url));
process.exitCode =
  spawnSync(process.execPath, [vitest, "run", ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1;
