import { formatCount } from "../../shared/text.ts";

const TRANSCRIPT_FORM = "\n\n  ## User\n  Why knead dough?\n\n  ## Assistant\n  It builds gluten.";

export const files = {
  "files.about": (path: string, problem: string) => `${path}: ${problem}`,
  "files.skipped": (id: string, problem: string) => `Skipped ${id}: ${problem}`,
  "files.whatFromTakes":
    "--from takes an official export (zip, directory or JSON), a saved API response, a saved page, a list of messages in JSON, a transcript or an archive.",
  "files.downloadAgain": "Download the export again.",
  "files.unzip": "Extract the zip, and pass the directory to --from.",
  "files.update": "Update dsweb.",

  "files.noSuchFile": "There is no such file or directory.",
  "files.noPermission": "You do not have permission to read the file.",
  "files.notOrdinary": "The path is not a regular file or a directory.",
  "files.nothingPiped": "--from - reads standard input, but nothing is piped in.",
  "files.pipeLikeThis":
    "Pipe a chat to dsweb: `pbpaste | dsweb handoff --from -`, or `Get-Clipboard | dsweb handoff --from -`.",
  "files.empty": "The file is empty.",
  "files.noChats": (path: string) => `${path} holds no chats.`,
  "files.noChatsOfSite": (path: string, site: string, others: string) =>
    `${path} holds no chats of the site ${site}, only of: ${others}.`,
  "files.leaveOutSite": "Omit --site to read those chats.",
  "files.notText": "The file is not a zip, JSON, a web page or text in UTF-8.",
  "files.badEncoding": "The file is not UTF-8 text, nor UTF-16 with a byte order mark.",
  "files.saveAsUtf8": "Save the file as UTF-8.",
  "files.notJson": "The content is not valid JSON.",
  "files.notJsonAt": (position: number) => `The content is not valid JSON at position ${position}.`,
  "files.textOutsideJson": "The content is not valid JSON: there is text outside the top-level array or object.",
  "files.jsonTruncated": "The file is truncated: it ends inside a JSON value.",
  "files.unreadable": (cause: string) => `The chat could not be parsed: ${cause}.`,
  "files.unknownFormat": "The JSON contains no messages in a supported format.",
  "files.transcriptCutOff": "The transcript is partial: its file is cut off.",
  "files.messagesNotShown": (count: number) =>
    `A saved page or a note of this chat has text that is not shown, in ${count === 1 ? "1 message" : `${count} messages`}, because that copy does not continue the chat's other copies. To read it, run \`dsweb show --from\` with that file.`,
  "files.unsupportedFormat": (name: string) => `The file is an export of ${name}, which dsweb does not support.`,
  "files.unknownRole": (role: string) => `The list of messages has the unknown role "${role}".`,
  "files.messageListForm": 'Use this format: [{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}]',
  "files.noSpeakers":
    "The text has no speaker labels for a user and an assistant, so it cannot be split into messages.",
  "files.unansweredQuestion": (line: number) =>
    `The transcript may be misread: the question at line ${line} has no answer. If the answer is inside it, mark that answer like the others.`,
  "files.skippedMark": (line: number) =>
    `The transcript may be misread: speaker marks at or after line ${line} were read as text. Check for an unclosed code fence or a different speaker name.`,
  "files.leadingText": (line: number) =>
    `The transcript may be misread: the text from line ${line} has no speaker mark, so it is kept only as an attachment. Mark it or remove it.`,
  "files.undelimitedReasoning": (line: number) =>
    `The transcript may be misread: the answer at line ${line} begins with reasoning whose end is not marked. Put </think> on a line after the reasoning.`,
  "files.unclearTranscript":
    "The file may be a transcript, but was skipped because it may also be a document. To read it, pass its path to --from.",
  "files.notTranscript":
    "The file looks like a document, not a chat: a user and an assistant appear only once, among its other sections.",
  "files.notTranscriptFix": `If it is a chat, remove the sections above the first message:${TRANSCRIPT_FORM}`,
  "files.transcriptForm": `Put a heading, or a label such as "**You:**", before each message:${TRANSCRIPT_FORM}`,
  "files.transcriptDamaged": "The stored transcript is damaged, or was written by a newer dsweb.",
  "files.noteIncomplete": "The note that this chat was read from says that messages are missing.",
  "files.noteLacksRounds": "The transcript is partial: its round numbers show that rounds are missing.",
  "files.htmlNote": "The file is a dsweb note in HTML, which cannot be imported.",
  "files.htmlNoteFix": "Pass --from the note's archive, or the same note in Markdown or JSON.",
  "files.otherPage": "The web page contains no DeepSeek chat.",
  "files.otherPageFix": "Only DeepSeek's pages can be read. For another site, pass --from its export or a transcript.",

  "files.tooLarge": (limit: string) => `The file is larger than the limit of ${limit}.`,
  "files.chatTooLarge": (limit: string) => `The file contains a chat larger than the limit of ${limit}.`,
  "files.jsonTooDeep": (limit: number) => `The JSON is nested deeper than the limit of ${limit} levels.`,
  "files.tooManyFiles": (limit: number) => `The directory or zip contains more than the limit of ${limit} files.`,
  "files.tooManyFailures": (limit: number) => `Reading stopped at the limit of ${limit} unreadable items.`,
  "files.zipTooDeep": (limit: number) => `The zip is nested deeper than the limit of ${limit} levels.`,
  "files.zipBomb": (ratio: number) => `The zip's uncompressed content exceeds the limit of ${ratio} times its size.`,
  "files.zipTruncated": "The zip is truncated: the chats in its missing part were not read.",
  "files.zipChecksum": "The zip entry is damaged: its checksum does not match.",
  "files.zipPassword": "The zip entry is encrypted with a password.",
  "files.zipMethod": (kind: number) => `The zip entry uses the unsupported compression method ${kind}.`,
  "files.sideFileDamaged": "The file is not valid JSON, so chats may lack the attachments that it lists.",
  "files.indexListsMore": (count: number, example: string) =>
    `The export lacks ${formatCount(count, "chat")} that its index lists, such as ${example}.`,

  "sites.unreadableChat": (site: string, why: string) => `This ${site} chat cannot be read: ${why}.`,
  "sites.formatChanged": (site: string) =>
    `${site} may have changed its format. Update dsweb, and report it if that does not help.`,
  "sites.noChatId": "it has no id",
  "sites.noMessageId": "a message has no id",
  "sites.noMessageList": "it has no list of messages",
  "sites.noParents": "its messages name no parents",
  "sites.noFragments": "its messages have neither fragments nor content",
  "sites.noMapping": "it has no mapping, so no messages",
  "sites.noAuthors": "its messages have no author or no content",
  "sites.noSenders": "its messages have no sender or no text",
  "sites.savedError": (site: string, reason: string) => `This is an error from ${site}, not a chat: ${reason}.`,
  "sites.saveAgain": "Save the response again.",
  "sites.chatList": (site: string) => `This is a page of ${site}'s chat list. It holds titles, but no messages.`,
  "sites.chatListFix": "Pass --from the saved response for one chat, or an official export.",
  "sites.earlierPagesMissing": "This answer is one page of a longer chat: its earlier messages are missing.",
  "sites.laterPagesMissing": "This answer is one page of a longer chat: its later messages are missing.",

  "deepseek.exportVersion": (found: string, known: number) =>
    `This DeepSeek export has format version ${found}, and this dsweb reads up to version ${known}.`,
  "deepseek.noMessages": "This response contains no messages, though the chat has some.",
  "deepseek.cacheUpdate":
    "This response contains no messages, though the chat has some: it only updates the web app's cache (MERGE).",
  "deepseek.noMessagesFix": "Read the chat live, or save a response that was requested without cache_version.",

  "page.tooLarge": "This page is over 100 MB, which is more than dsweb reads.",
  "page.tooManyElements": "This page has over a million elements, which is more than dsweb reads.",
  "page.tooDeep": (limit: number) => `This page nests its elements over ${limit} deep, which is more than dsweb reads.`,
  "page.readElsewhere": "Read the chat live, or from an official export.",
  "page.noMessages": "This DeepSeek page holds no messages.",
  "page.saveComplete":
    'Open the chat and save it as "Webpage, Complete" or "Single File": "HTML Only" saves the empty app. Or read the chat live.',
  "page.mimeDamaged": 'This "Single File" page (.mhtml) is damaged or cut off, so the page in it cannot be read.',
  "page.cutBeforeMessages": "This DeepSeek page is cut off before its first message.",
  "page.saveAgain": "Save the page again, and wait until the browser has finished.",
  "page.damaged": "The stored page is damaged, or was written by a newer dsweb.",
  "page.earlierMissing": (count: number) =>
    `The saved page is partial: it holds ${formatCount(count, "message")}, and earlier ones are missing.`,
  "page.laterMissing": (count: number) =>
    `The saved page is partial: it holds ${formatCount(count, "message")}, and later ones are missing.`,
  "page.bothEndsMissing": (count: number) =>
    `The saved page is partial: it holds ${formatCount(count, "message")}, and earlier and later ones are missing.`,
  "page.questionMissing": "The saved page is partial: a question is missing between two answers.",
  "page.cutOff": "The saved page is partial: its file is cut off.",

  "chatgpt.continuesElsewhere": "ChatGPT says that this chat is continued elsewhere, so messages may be missing.",
  "chatgpt.viewerPage": "This is chat.html, the viewer that comes with a ChatGPT export.",
  "chatgpt.viewerPageFix":
    "Pass --from the conversations.json in the same directory, or the export's zip or directory.",

  "claude.manifestAlone": (names: string) =>
    `This is the manifest of a Claude export. It holds no chats, and these files are not beside it: ${names}.`,
  "claude.manifestEmpty":
    "This is the manifest of a Claude export. It holds no chats, and lists no file of conversations.",
  "claude.manifestFix":
    "Download the conversations zips from the links in the manifest, in a browser that is signed in to Claude, and put them in the manifest's directory.",
  "claude.zipMissing": (name: string) => `The Claude export lists ${name}, which is not beside its manifest.`,
};
