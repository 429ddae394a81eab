import { type CodeBlock, extractChatCodeBlocks } from "../../../code/codeBlocks.ts";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { type CodeFile, writeCode } from "../../../operations/writeCode.ts";
import { toSingleLine } from "../../../shared/text.ts";
import type { CommandInput } from "../commandTable.ts";
import { colorize, printHint, printJson, printStderr, printStdout } from "../terminal.ts";
import { readRequestedChat, withSource } from "../withSource.ts";

const LANGUAGE_COLUMNS = 12;

const countLines = ({ code }: CodeBlock): number => code.trimEnd().split("\n").length;

function toJson(block: CodeBlock, { path, outcome }: Partial<CodeFile> = {}): object {
  const { number, round, role, language, name, incompleteKind } = block;
  const fields = { number, round, role, language: language || null, name: name ?? null };
  return { ...fields, lines: countLines(block), incomplete: incompleteKind ?? null, path, outcome };
}

const formatColumns = (number: string, round: string, language: string, lines: string): string =>
  `${number.padStart(5)}  ${round.padStart(5)}  ${language.padEnd(LANGUAGE_COLUMNS)}  ${lines.padStart(5)}  `;

function formatRow(block: CodeBlock, file: CodeFile | undefined, isWriting: boolean): string {
  const { number, round, role, language, name, incompleteKind } = block;
  const outcome = file?.outcome ?? (isWriting ? "earlierVersion" : undefined);
  const [remark, secondRemark] = ([role === "user" && "fromUser", outcome !== "written" && outcome] as const).flatMap(
    (name) => (name ? [msg(`code.${name}`)] : []),
  );
  return (
    formatColumns(`${number}`, `${round}`, language.slice(0, LANGUAGE_COLUMNS) || "-", `${countLines(block)}`) +
    toSingleLine(file?.path ?? name ?? "-") +
    (incompleteKind ? colorize("yellow", `  ${formatLocalized(msg(`code.${incompleteKind}`))}`) : "") +
    (remark ? colorize("dim", `  ${formatLocalized(msg("code.remarks", remark, secondRemark ?? ""))}`) : "")
  );
}

export async function runCommand(input: CommandInput): Promise<void> {
  const { flags, args } = input;
  await withSource(input, async (context) => {
    const blocks = extractChatCodeBlocks(await readRequestedChat(context, args));
    const files = flags.out ? writeCode(blocks, flags.out, context.reporter) : [];
    const filesByBlock = new Map(files.map((file) => [file.block, file]));
    if (flags.json) return printJson(blocks.map((block) => toJson(block, filesByBlock.get(block))));
    if (blocks.length === 0) return printStderr(msg("code.none"));
    const rows = blocks.map((block) => formatRow(block, filesByBlock.get(block), flags.out !== undefined));
    printStdout([colorize("dim", formatLocalized(msg("code.headings"))), ...rows].join("\n"));
    const writtenCount = files.filter(({ outcome }) => outcome === "written").length;
    printHint(flags.out ? msg("code.wrote", writtenCount, flags.out) : msg("code.howToWrite"));
  });
}
