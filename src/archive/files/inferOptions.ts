// Infers `FileOptions` from the chat files, for an archive that has neither an options file nor settings.
import { getCurrentBranch } from "../../model/branches.ts";
import { DswebError } from "../../shared/errors.ts";
import type { ArchiveLayout } from "../layout.ts";
import { FORMATS, type Settings } from "../settings.ts";
import { ChatFileFinder, type SignedFile } from "./chatFileFinder.ts";
import { parseChatFile } from "./parseChatFile.ts";

interface OptionEvidence {
  key: string;
  hasThinking: boolean;
  hasBranches: boolean;
  /** A message has a label such as "version 2 of 3". */
  hasVersions: boolean;
}

function collectEvidence(layout: ArchiveLayout, file: SignedFile | undefined): OptionEvidence[] {
  if (!file) return [];
  try {
    const { chat, text } = parseChatFile(layout, file);
    const hasThinking = chat.messages.some(({ parts }) => parts.some(({ type }) => type === "thinking"));
    const hasBranches =
      chat.messages.length > getCurrentBranch(chat).length || text.includes('<section class="version"');
    return [{ key: file.signature.key, hasThinking, hasBranches, hasVersions: /version \d+ of \d+[*<]/.test(text) }];
  } catch (error) {
    // `addFileOnlyEntries` reports the error.
    if (error instanceof DswebError) return [];
    throw error;
  }
}

/**
 * Changes `settings` so that no chat file gains or loses reasoning or branches. A file without reasoning may have been
 * written with `--no-thinking`, so one such file disables `thinking` for all chats whose files have none.
 */
export function inferOptions(layout: ArchiveLayout, settings: Settings): void {
  const finder = new ChatFileFinder(layout);
  const keys = finder.listKeys();
  const evidence = keys.flatMap((key) => collectEvidence(layout, finder.findNewestFile(key)));
  settings.formats = FORMATS.filter(
    (format) => keys.filter((key) => finder.findFiles(key, format).length > 0).length > keys.length / 2,
  );
  settings.thinking = evidence.every(({ hasThinking }) => hasThinking);
  settings.isThinkingUnknown = !settings.thinking || undefined;
  settings.branches =
    evidence.some(({ hasBranches }) => hasBranches) && evidence.every((item) => item.hasBranches || !item.hasVersions);
  for (const { key, hasThinking, hasBranches } of evidence) {
    const thinking = (hasThinking && !settings.thinking) || undefined;
    const branches = (hasBranches && !settings.branches) || undefined;
    if (thinking || branches) settings.chatOptions[key] = { thinking, branches };
  }
}
