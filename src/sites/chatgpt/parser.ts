import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { joinPaths, removePaths } from "../scrub.ts";
import type { SiteParser } from "../siteParser.ts";
import { parseChatGptChat } from "./chats.ts";
import { groupLibraryByChat } from "./library.ts";

const MESSAGE_PATHS = ["mapping.*.message", "linear_conversation.*.message", "messages.*", "messages.*.message"];
/** Custom instructions and memories describe the user, and are not part of the chat. */
const USER_PROFILE_FIELDS = [
  "content.user_profile",
  "content.user_instructions",
  "content.model_set_context",
  "metadata.user_context_message_data",
];
const PRIVATE_PATHS = ["owner", "members", "workspace_id", ...joinPaths(MESSAGE_PATHS, USER_PROFILE_FIELDS)];

export const chatgptParser: SiteParser = {
  // The Privacy Portal wraps an ordinary export in a zip of its own.
  chatFiles: /(^|\/)(conversations(-\d+)?\.json|group_chats\.json|Conversations_[^/]*\.zip)$/i,
  otherFiles: new RegExp(
    `(^|/)(${[
      "(user|user_settings|export_manifest|message_feedback|model_comparisons|shared_conversations)\\.json",
      "(conversation_asset_file_names|library_files|shopping|sora)\\.json",
      "report\\.html",
      "(User Profile|Financial|Contact Info|dalle-generations|user-[a-z\\d]{20,})/.*",
      "file[-_][a-z\\d]{20,}[^/]*",
      "Files_[^/]*\\.zip",
    ].join("|")})$`,
    "i",
  ),
  sideFile: { name: "library_files.json", read: groupLibraryByChat },
  viewerPage: {
    headerPattern: /<title>\s*ChatGPT Data Export|\bvar jsonData = \[/,
    createError: () => new DswebError("input", msg("chatgpt.viewerPage"), msg("chatgpt.viewerPageFix")),
  },
  scrub: (json) => removePaths(json, PRIVATE_PATHS),
  parseChat: parseChatGptChat,
};
