import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS, GLOBAL_FLAGS, getCommandName } from "../../src/frontends/cli/commandTable.ts";
import { ROOT, runCli } from "../support/cli.ts";
import { readFiles } from "../support/files.ts";

const readProjectFile = (path) => readFileSync(join(ROOT, path), "utf8");
const pages = [
  "README.md",
  "README.zh-CN.md",
  "CHANGELOG.md",
  ...Object.keys(readFiles(join(ROOT, "docs"), (path) => path.endsWith(".md"))).map((path) => `docs/${path}`),
];
const extractFlags = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][a-z-]*/g))].sort();
const getFlagNames = (flagSpecs) => extractFlags(Object.keys(flagSpecs).join(" "));
const getManualSection = (title) =>
  readProjectFile("docs/commands.md")
    .split("\n## ")
    .find((text) => text.startsWith(`${title}\n`));
const globalFlags = getFlagNames(GLOBAL_FLAGS);

test("the manual has exactly the flags of every command", () => {
  expect(
    extractFlags(
      getManualSection("Flags of every command")
        .match(/^\|[^|]*/gm)
        .join(" "),
    ),
  ).toEqual(globalFlags);
  const sharedFlagRows = getManualSection("Flags that several commands share")
    .match(/^\|.*/gm)
    .map((row) => row.split("|"));
  for (const command of COMMANDS) {
    const name = getCommandName(command);
    const ownFlags = extractFlags(getManualSection(name)).filter((flag) => !globalFlags.includes(flag));
    const sharedFlags = sharedFlagRows.flatMap(([, flags, commands]) =>
      commands.includes(`\`${name}\``) ? extractFlags(flags) : [],
    );
    expect([...ownFlags, ...sharedFlags].sort(), command.usage).toEqual(getFlagNames(command.flags));
  }
});

test.each(pages)("every dsweb command in %s exists, with its flags", (page) => {
  const code =
    readProjectFile(page)
      .match(/```(sh|bat|powershell)\n[^`]*```|(?<!`)`[^`\n]+`/g)
      ?.join("\n") ?? "";
  const invalidCommands = [...code.matchAll(/(?:^|`)dsweb ([a-z][a-z-]*)([^`#|\n]*)/gm)].filter(([, name, rest]) => {
    const command = COMMANDS.find((candidate) => getCommandName(candidate) === name);
    return (
      !command || extractFlags(rest).some((flag) => ![...globalFlags, ...getFlagNames(command.flags)].includes(flag))
    );
  });
  expect(invalidCommands.map(([line]) => line)).toEqual([]);
});

test("the manual has exactly the variables that the code reads", () => {
  const extractVariableNames = (text) => [...new Set(text.match(/(?<=env\.|`)DSWEB_[A-Z_]+/g))].sort();
  expect(extractVariableNames(getManualSection("Variables"))).toEqual(
    extractVariableNames(Object.values(readFiles(join(ROOT, "src"))).join()),
  );
});

test.each(pages)("every link in %s has an existing target", (page) => {
  const extractAnchors = (text) =>
    text.match(/^#+ .*/gm).map((heading) =>
      heading
        .replace(/^#+ |[^\p{L}\p{N}_ -]/gu, "")
        .toLowerCase()
        .replaceAll(" ", "-"),
    );
  const prose = readProjectFile(page).replace(/```.*?```|`[^`\n]+`/gs, "");
  const brokenLinks = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !extractAnchors(readProjectFile(target)).includes(anchor));
  });
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});

test.each(["README.md", "README.zh-CN.md"])("the pack in %s is what the demo prints", async (page) => {
  const [, command, documentedOutput] = /`dsweb (handoff[^`]*--demo)`[^`]*```text\n(.*?)```/s.exec(
    readProjectFile(page),
  );
  const outputLines = (await runCli(command.split(" "))).stdout.split("\n");
  const lines = documentedOutput.split("\n").filter((line) => line && line !== "…");
  expect(lines.filter((line) => !outputLines.includes(line))).toEqual([]);
  expect(lines.length).toBeGreaterThan(4);
});
