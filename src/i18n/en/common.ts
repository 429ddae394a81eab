export const common = {
  "common.verbatim": (text: string) => text,
  /** The English text is Node's own error message. */
  "common.systemError": (_code: string, _path: string, text: string) => text,
  "common.lines": (first: string, second: string) => `${first}\n${second}`,
  "common.sentences": (first: string, second: string) => `${first} ${second}`,

  "chat.missingMessage": (beforeId: string, gapCount: number) =>
    `There is a gap: a message is missing before message ${beforeId}${gapCount > 1 ? `, and in ${gapCount - 1} more places` : ""}.`,
  "chat.missingLastMessage": (id: string) => `The chat's last message (${id}) is missing.`,
  "chat.unknownPart": (name: string) => `Content of the unknown type ${name} is shown as a placeholder.`,
};
