import { rmSync, statSync } from "node:fs";
import { writeExport } from "./chats.js";
import {
  CLI,
  createTempPath,
  measureMedians,
  printHeading,
  printRow,
  runCli,
  runNode,
  writeTempFile,
} from "./measure.js";

const formatFileSize = (path) => `${Math.round(statSync(path).size / 1e6)} MB`;
const getImportArgs = (file, archive = createTempPath()) => ["export", "--all", "--from", file, "--out", archive];
const removePaths = (...paths) => paths.map((path) => rmSync(path, { recursive: true }));

export async function measureImport() {
  printHeading("Import", "dsweb", "Reference");
  const parseScript = writeTempFile('JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8"))', ".cjs");
  for (const site of ["DeepSeek", "ChatGPT"]) {
    const file = writeExport(createTempPath(), 2000, site.toLowerCase());
    const archives = [];
    const [firstTime, repeatTime, parseTime] = await measureMedians(
      11,
      () => {
        archives.push(createTempPath());
        return runCli(getImportArgs(file, archives.at(-1)));
      },
      () => runCli(getImportArgs(file, archives.at(-1))),
      () => runNode([parseScript, file]),
    );
    printRow(
      `2,000 ${site} chats (${formatFileSize(file)}), against reading and \`JSON.parse\``,
      [firstTime, parseTime],
      2.5,
    );
    printRow("The same import again, against the first", [repeatTime, firstTime], 1);
    // Deleted now, so that the kernel does not flush these files to disk during the next measurement.
    removePaths(file, ...archives);
  }
}

export async function measureMemory() {
  printHeading("A large import", "dsweb", "Reference");
  const memoryReporter = writeTempFile(
    'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))',
    ".cjs",
  );
  const [small, large, archive] = [
    writeExport(createTempPath(), 2000),
    writeExport(createTempPath(), 20_000),
    createTempPath(),
  ];
  let stderr;
  const [smallTime] = await measureMedians(3, () => runCli(getImportArgs(small)));
  const [largeTime] = await measureMedians(1, async () => {
    stderr = await runNode(["--require", memoryReporter, CLI, ...getImportArgs(large, archive)]);
  });
  const peak = Math.max(...[...stderr.matchAll(/peak (\d+)/g)].map(([, kibibytes]) => kibibytes / 1024));
  printRow(`Peak memory for 20,000 chats (${formatFileSize(large)}), against the limit`, [peak, 300], 1, "MiB");
  printRow("Its time, against ten times that of 2,000 chats", [largeTime, 10 * smallTime], 1.1);
  removePaths(large, archive);
}
