import { measureMedians, printHeading, printRow, runCli, runNode, writeTempFile } from "./measure.js";

export async function measureStartUp() {
  printHeading("Start-up, self-check included", "dsweb", "Empty Node");
  const emptyScript = writeTempFile("", ".cjs");
  const compareWithEmptyNode = (args, env) =>
    measureMedians(
      31,
      () => runCli(args, env),
      () => runNode([emptyScript]),
    );
  printRow("`--help`", await compareWithEmptyNode(["--help"]), 1.7);
  printRow("`--help` in Chinese", await compareWithEmptyNode(["--help"], { DSWEB_LANG: "zh" }), 1.7);
  printRow("`handoff --demo`", await compareWithEmptyNode(["handoff", "--demo"]), 3);
  printRow("`selftest`", await compareWithEmptyNode(["selftest"]));
}
