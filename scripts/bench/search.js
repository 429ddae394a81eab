import { rmSync } from "node:fs";
import which from "which";
import { RARE_WORDS, writeExport } from "./chats.js";
import { createTempPath, measureMedians, printHeading, printRow, runCli, runProgram } from "./measure.js";

/** Only rare words have a target: for a common one, `grep -l` stops at each file's first match and ranks nothing. */
const QUERIES = [
  ["A rare word", RARE_WORDS.en.toLowerCase(), 1.5],
  ["A rare Chinese word", RARE_WORDS.zh, 1.5],
  ["A word in most English chats", "tenant"],
  ["Two characters in most Chinese chats", "租户"],
];

export async function measureSearch() {
  printHeading("Search in 10,000 chats", "dsweb", "`grep -rliF` on the notes");
  const grep = which.sync("grep");
  const [file, archive] = [writeExport(createTempPath(), 10_000), createTempPath()];
  await runCli(["export", "--all", "--from", file, "--out", archive]);
  for (const [kind, word, target] of QUERIES) {
    const times = await measureMedians(
      9,
      () => runCli(["search", word], { DSWEB_ARCHIVE: archive }),
      () => runProgram(grep, ["-rliF", "--exclude-dir=.dsweb", word, archive]),
    );
    printRow(kind, times, target);
  }
  for (const path of [file, archive]) rmSync(path, { recursive: true });
}
