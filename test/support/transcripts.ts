import { getMessageText } from "../../src/model/chat.ts";
import { FileSource } from "../../src/sources/fileSource.ts";
import { writeTempFile } from "./cli.ts";

export async function readChats(path) {
  const source = new FileSource(path);
  const { value } = await source.list().next();
  return Promise.all(value.chats.map(({ id }) => source.read(id)));
}
export const readChat = async (content) => (await readChats(writeTempFile("chat", content)))[0];
export const formatMessages = (chat) =>
  chat.messages.map((message) => `${message.role[0]}: ${getMessageText(message)}`);
export const formatTexts = (texts) => texts.map((text, index) => `${"ua"[index % 2]}: ${text}`);
export const toMarkdown = (texts, labels = ["## User\n\n", "## Assistant\n\n"]) =>
  texts.map((text, index) => `${labels[index % 2]}${text}\n`).join("\n");
export const toMessageList = (texts) =>
  texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
