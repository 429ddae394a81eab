import { encodePathTarget, escapeInline } from "../markdown/links.ts";
import { formatCount } from "../shared/text.ts";
import { formatLocalDate } from "../shared/time.ts";
import { getSitesToLabel, groupByMonth, INDEX_TITLE, type IndexEntry } from "./indexEntries.ts";

export function renderMarkdownIndex(entries: IndexEntry[]): string {
  const showsSite = getSitesToLabel(entries).length > 0;
  const renderRow = ({ title, path, updatedAt, pinned, site }: IndexEntry): string => {
    const tags = [showsSite && escapeInline(site), pinned && "pinned"].filter(Boolean).join(", ");
    return `- ${formatLocalDate(updatedAt)} [${escapeInline(title)}](${encodePathTarget(path)})${tags && ` (${tags})`}\n`;
  };
  const months = groupByMonth(entries).map(([month, chats]) => `\n## ${month}\n\n${chats.map(renderRow).join("")}`);
  return `# ${INDEX_TITLE}\n\n${formatCount(entries.length, "chat")}, by the month of their last update.\n${months.join("")}`;
}
