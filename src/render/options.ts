import type { Attachment } from "../model/chat.ts";

export interface RenderOptions {
  thinking: boolean;
  /** Whether to append the edited and regenerated versions after the current branch. */
  branches: boolean;
  /** Maps the `getAttachmentKey` of each copied attachment to its path, relative to the chat's file. */
  files: Record<string, string>;
  /** The path of the archive's index, relative to the page and not encoded. Absent when there is no index. */
  index?: string;
}

export const isImageName = (name: string): boolean => /\.(png|jpe?g|gif|webp|bmp|avif)$/i.test(name);

/** Identifies an attachment within its chat. Only an export gives an `exportPath`. */
export const getAttachmentKey = ({ exportPath, name, size }: Attachment): string =>
  exportPath ?? JSON.stringify([name, size]);

/** Returns the path of the copy of `attachment`, or undefined if it was not copied. */
export function getAttachmentPath(attachment: Attachment, files: RenderOptions["files"]): string | undefined {
  const key = getAttachmentKey(attachment);
  return Object.hasOwn(files, key) ? files[key] : undefined;
}
