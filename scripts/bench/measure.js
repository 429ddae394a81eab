import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

const tempRoot = mkdtempSync(join(tmpdir(), "dsweb-bench-"));
process.on("exit", () => rmSync(tempRoot, { recursive: true, force: true }));

let pathCount = 0;
export const createTempPath = () => join(tempRoot, `item-${pathCount++}`);

export function writeTempFile(content, extension = ".json") {
  const path = createTempPath() + extension;
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

/** Isolates every run from the real sites and from the user's profile and archive. */
export const environment = {
  ...process.env,
  DSWEB_ORIGIN: "http://127.0.0.1:9",
  DSWEB_HOME: createTempPath(),
  DSWEB_ARCHIVE: createTempPath(),
  DSWEB_ATTACH: "",
  DSWEB_PROFILE: "",
  DSWEB_SITE: "",
  DSWEB_LANG: "en",
};

/** Runs `program` and returns its stderr. stdout is a pipe, because grep exits early when stdout is /dev/null. */
export async function runProgram(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...environment, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let stderr = "";
  child.stdout.resume();
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${args.join(" ")} ended with ${code}: ${stderr}`);
  return stderr;
}

export const runNode = (args, env) => runProgram(process.execPath, args, env);
export const runCli = (args, env) => runNode([CLI, ...args], env);

/** Returns each task's median time in ms over `runCount` runs. Runs are interleaved, so load affects all tasks alike. */
export async function measureMedians(runCount, ...tasks) {
  const times = tasks.map(() => []);
  for (let run = 0; run < runCount; run++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => list.sort((a, b) => a - b)[(runCount - 1) >> 1]);
}

export function printHeading(title, measuredLabel, referenceLabel) {
  console.log(
    `\n## ${title}\n\n| Work | ${measuredLabel} | ${referenceLabel} | Ratio | Target |\n|---|--:|--:|--:|---|`,
  );
}

export function printRow(label, [measured, reference], target, unit = "ms") {
  const ratio = measured / reference;
  const verdict = target ? `${target}x${ratio <= target ? "" : ", missed"}` : "";
  console.log(
    `| ${label} | ${Math.round(measured)} ${unit} | ${Math.round(reference)} ${unit} | ${ratio.toFixed(2)}x | ${verdict} |`,
  );
}
