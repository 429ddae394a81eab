// For the tests of the MCP server and the DSH plugin.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createTempDirectory, ROOT } from "./cli.ts";
import { createBranch, createHistory, createUuid, T0 } from "./deepseek.ts";

export const SECRET = `sk-${"4f9c2b7e".repeat(4)}`;

/** Returns four chats. The newest has six rounds. One chat has a secret in its title and text, and the oldest is pinned. */
export function createPlanningChats() {
  const steps = ["schema", "index", "expiry", "warm-up", "metrics", "rollout"];
  const cache = steps.flatMap((step) => [`What about the ${step}?`, `The ${step} takes one day.`]);
  const chats = [
    ["Cache design", cache],
    ["连接池泄漏", ["周五的连接池为什么泄漏？", "因为没有关闭连接。"]],
    [`Deploy with ${SECRET}`, [`Deploy it with the key ${SECRET} tonight`, "Keep that key out of the script."]],
    ["Deploy <b>notes</b>", ['Why does <img src="x" onerror="document.title=1"> run?', "It is not escaped."]],
  ];
  return chats.map(([title, texts], n) =>
    createHistory(createBranch(texts), { id: createUuid(n), title, updated_at: T0 - n * 86_400, pinned: n === 3 }),
  );
}

/** Prints each process as a line of its id and its command line. Windows has no `ps`. */
const [LIST_PROCESSES, ...LIST_PROCESSES_ARGS] =
  process.platform === "win32"
    ? [
        "powershell",
        "-NoProfile",
        "-Command",
        "Get-CimInstance Win32_Process | % { $_.ProcessId, $_.CommandLine -join ' ' }",
      ]
    : ["ps", "-Aww", "-o", "pid,args"];

/** The ids of the main processes of the browsers whose profile is below `directory`. */
export const listBrowserPids = (directory) =>
  execFileSync(LIST_PROCESSES, LIST_PROCESSES_ARGS, { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(`--user-data-dir=${directory}`) && !line.includes("--type="))
    .map((line) => Number.parseInt(line, 10));

/** Copies the built package to a temporary directory that a test may corrupt. */
export function copyBuiltPackage() {
  const directory = createTempDirectory();
  for (const name of ["package.json", "readonly.guard.json", "dist"]) {
    cpSync(join(ROOT, name), join(directory, name), { recursive: true });
  }
  return directory;
}

export const PLANTED_WRITE = 'export const send = () => fetch("/api/v0/chat/completion", { method: "POST" });\n';

/** A request that, unlike `fetch`, can set Host and Origin. */
export const sendRawRequest = (url, headers = {}, method = "GET") =>
  new Promise((resolve, reject) => {
    get(url, { method, headers }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
    }).on("error", reject);
  });
