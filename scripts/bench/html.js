import { rmSync } from "node:fs";
import { writeExport } from "./chats.js";
import { CLI, createTempPath, measureMedians, printHeading, printRow, runNode, writeTempFile } from "./measure.js";

export async function measureHtmlExport() {
  printHeading("HTML export", "dsweb", "Reference");
  const file = writeExport(createTempPath(), 2000);
  const memoryReporter = writeTempFile(
    'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))',
    ".cjs",
  );
  const [archives, peaks] = [[], []];
  const createExportTask = (format) => async () => {
    archives.push(createTempPath());
    const command = ["export", "--all", "--format", format, "--from", file, "--out", archives.at(-1)];
    const stderr = await runNode(["--require", memoryReporter, CLI, ...command]);
    if (format === "html") for (const [, kibibytes] of stderr.matchAll(/peak (\d+)/g)) peaks.push(kibibytes / 1024);
  };
  printRow(
    "2,000 chats as pages, against as Markdown",
    await measureMedians(5, createExportTask("html"), createExportTask("md")),
    5,
  );
  printRow("Its peak memory, against the limit", [Math.max(...peaks), 300], 1, "MiB");
  for (const path of [file, ...archives]) rmSync(path, { recursive: true });
}
