import type { files as english } from "../en/files.ts";
import { formatNameList } from "./common.ts";

const TRANSCRIPT_FORM = "\n\n  ## 用户\n  为什么要揉面？\n\n  ## 助手\n  为了形成面筋。";

export const files: typeof english = {
  "files.about": (path, problem) => `${path}：${problem}`,
  "files.skipped": (id, problem) => `已跳过 ${id}：${problem}`,
  "files.whatFromTakes":
    "--from 可以读取官方导出的数据（zip、文件夹或 JSON）、保存的 API 响应、保存的网页、JSON 消息列表、文本形式的对话记录或归档。",
  "files.downloadAgain": "请重新下载。",
  "files.unzip": "请先解压，再指定解压后的文件夹。",
  "files.update": "请更新 dsweb。",

  "files.noSuchFile": "文件或文件夹不存在。",
  "files.noPermission": "没有读取权限。",
  "files.notOrdinary": "这不是普通的文件或文件夹。",
  "files.nothingPiped": "--from - 从标准输入读取，但没有内容通过管道传入。",
  "files.pipeLikeThis":
    "请用管道传入对话：`Get-Clipboard | dsweb handoff --from -` 或 `pbpaste | dsweb handoff --from -`。",
  "files.empty": "内容为空。",
  "files.noChats": (path) => `${path} 中没有对话。`,
  "files.noChatsOfSite": (path, site, others) =>
    `${path} 中没有 ${site} 的对话，只有 ${formatNameList(others)} 的对话。`,
  "files.leaveOutSite": "去掉 --site 即可读取。",
  "files.notText": "这不是 zip、JSON、网页或 UTF-8 文本。",
  "files.badEncoding": "编码既不是 UTF-8，也不是带 BOM 的 UTF-16。",
  "files.saveAsUtf8": "请另存为 UTF-8 编码（不要选 ANSI 或 GBK）。",
  "files.notJson": "不是有效的 JSON。",
  "files.notJsonAt": (position) => `不是有效的 JSON，错误在位置 ${position}。`,
  "files.textOutsideJson": "不是有效的 JSON：括号之外还有文字。",
  "files.jsonTruncated": "文件不完整：JSON 在中途就结束了。",
  "files.unreadable": (cause) => `无法读取：${cause}。`,
  "files.unknownFormat": "没有找到 dsweb 能识别的消息格式。",
  "files.transcriptCutOff": "对话记录不完整：文件被截断了。",
  "files.messagesNotShown": (count) =>
    `这个对话的已保存网页或笔记中，有 ${count} 条消息的文字没有显示，因为该副本与对话的其他副本接不上。要查看，请对该文件运行 \`dsweb show --from\`。`,
  "files.unsupportedFormat": (name) => `这是 ${name} 的导出文件，dsweb 暂不支持。`,
  "files.unknownRole": (role) => `这是消息列表，但无法判断角色“${role}”是用户还是助手。`,
  "files.messageListForm": '可用的格式：[{"role": "user", "content": "…"}, {"role": "assistant", "content": "…"}]',
  "files.noSpeakers": "文本中没有找到用户和助手的标记，无法分辨哪段话是谁说的。",
  "files.unansweredQuestion": (line) =>
    `对话记录可能读取有误：第 ${line} 行的提问没有回答。如果回答混在提问里，请像其他回答一样加上标记。`,
  "files.skippedMark": (line) =>
    `对话记录可能读取有误：第 ${line} 行或其后的发言人标记被当作了正文。请检查是否有未闭合的代码块，或发言人名称不一致。`,
  "files.leadingText": (line) =>
    `对话记录可能读取有误：从第 ${line} 行开始的文字没有发言人标记，只作为附件保留。请加上标记或将其删除。`,
  "files.undelimitedReasoning": (line) =>
    `对话记录可能读取有误：第 ${line} 行的回答以思考过程开头，但没有标出思考在哪里结束。请在思考过程之后另起一行写上 </think>。`,
  "files.unclearTranscript": "可能是对话记录，但不够明确，因此没有随文件夹一起读取。请用 --from 直接指定这个文件。",
  "files.notTranscript": "这看起来是普通文档，不是对话：用户和助手只在其他章节之间出现了一次。",
  "files.notTranscriptFix": `如果确实是对话，请删去第一条消息之前的章节，写成这样：${TRANSCRIPT_FORM}`,
  "files.transcriptForm": `请在每条消息前加上标题，或“**用户：**”这样的标签：${TRANSCRIPT_FORM}`,
  "files.transcriptDamaged": "这份对话记录的副本已损坏，或来自更新版本的 dsweb。",
  "files.noteIncomplete": "这个对话来自一篇笔记，而该笔记注明有消息缺失。",
  "files.noteLacksRounds": "对话记录不完整：从轮次编号看，有几轮缺失。",
  "files.htmlNote": "这是 dsweb 的 HTML 笔记，无法重新导入。",
  "files.htmlNoteFix": "请用 --from 指定它所在的归档，或同一篇笔记的 Markdown 或 JSON 版本。",
  "files.otherPage": "这是网页，但其中没有 DeepSeek 对话。",
  "files.otherPageFix": "只能读取 DeepSeek 的网页。其他网站请使用导出的数据，或把对话复制成文本。",

  "files.tooLarge": (limit) => `大小超过了 ${limit} 的上限。`,
  "files.chatTooLarge": (limit) => `其中有一个对话超过了 ${limit} 的上限。`,
  "files.jsonTooDeep": (limit) => `嵌套超过了 ${limit} 层的上限。`,
  "files.tooManyFiles": (limit) => `文件数量超过了上限（${limit} 个）。`,
  "files.tooManyFailures": (limit) => `已有 ${limit} 个条目无法读取，达到了上限，因此不再继续。`,
  "files.zipTooDeep": (limit) => `zip 的嵌套超过了 ${limit} 层的上限。`,
  "files.zipBomb": (ratio) => `解压后会超过原大小的 ${ratio} 倍，超出上限：正常导出的数据不会这样。`,
  "files.zipTruncated": "文件不完整：截断处之后的对话缺失。",
  "files.zipChecksum": "文件已损坏：校验和不符。",
  "files.zipPassword": "文件有密码保护。",
  "files.zipMethod": (kind) => `使用了不支持的压缩方法（编号 ${kind}）。`,
  "files.sideFileDamaged": "文件已损坏，对话中可能缺少它列出的内容。",
  "files.indexListsMore": (count, example) => `索引中列出的 ${count} 个对话不存在，例如 ${example}。`,

  "sites.unreadableChat": (site, why) => `无法读取这个 ${site} 对话：${why}。`,
  "sites.formatChanged": (site) => `${site} 可能更改了格式。请更新 dsweb；如果仍不行，请反馈这个问题。`,
  "sites.noChatId": "它没有 ID",
  "sites.noMessageId": "有一条消息没有 ID",
  "sites.noMessageList": "它没有消息列表",
  "sites.noParents": "消息缺少父消息 ID",
  "sites.noFragments": "消息既没有 fragments 也没有 content",
  "sites.noMapping": "它没有 mapping，也就没有消息",
  "sites.noAuthors": "消息缺少作者或内容",
  "sites.noSenders": "消息缺少发送者或文字",
  "sites.savedError": (site, reason) => `这是 ${site} 返回的错误，不是对话：${reason}。`,
  "sites.saveAgain": "请重新保存响应。",
  "sites.chatList": (site) => `这是 ${site} 对话列表的一页，只有标题，没有消息。`,
  "sites.chatListFix": "请改用单个对话的响应，或官方导出的数据。",
  "sites.earlierPagesMissing": "这份响应只是长对话中的一页，缺少更早的消息。",
  "sites.laterPagesMissing": "这份响应只是长对话中的一页，缺少后面的消息。",

  "deepseek.exportVersion": (found, known) =>
    `这份 DeepSeek 导出数据的格式版本是 ${found}，当前的 dsweb 最高只支持版本 ${known}。`,
  "deepseek.noMessages": "对话本身有消息，但这份响应里没有。",
  "deepseek.cacheUpdate": "对话本身有消息，但这份响应里没有：它只用于更新网页端的缓存（MERGE）。",
  "deepseek.noMessagesFix": "请在线读取这个对话，或去掉请求中的 cache_version 参数后重新保存响应。",

  "page.tooLarge": "网页超过 100 MB，超出了 dsweb 的读取上限。",
  "page.tooManyElements": "网页的元素超过一百万个，超出了 dsweb 的读取上限。",
  "page.tooDeep": (limit) => `网页的元素嵌套超过 ${limit} 层，超出了 dsweb 的读取上限。`,
  "page.readElsewhere": "请在线读取这个对话，或使用官方导出的数据。",
  "page.noMessages": "这个 DeepSeek 网页中没有消息。",
  "page.saveComplete":
    "请打开对话，另存为“网页，全部”或“网页（单个文件）”；选“仅 HTML”只会存下空白页面。也可以在线读取这个对话。",
  "page.mimeDamaged": "这个“单个文件”网页（.mhtml）已损坏或不完整，无法读取其中的页面。",
  "page.cutBeforeMessages": "这个 DeepSeek 网页不完整：在第一条消息之前就被截断了。",
  "page.saveAgain": "请重新保存网页，并等浏览器保存完毕。",
  "page.damaged": "这份网页副本已损坏，或来自更新版本的 dsweb。",
  "page.earlierMissing": (count) => `保存的网页不完整：只有 ${count} 条消息，缺少更早的消息。`,
  "page.laterMissing": (count) => `保存的网页不完整：只有 ${count} 条消息，缺少后面的消息。`,
  "page.bothEndsMissing": (count) => `保存的网页不完整：只有 ${count} 条消息，前后都有缺失。`,
  "page.questionMissing": "保存的网页不完整：两条回答之间少了一个提问。",
  "page.cutOff": "保存的网页不完整：文件被截断了。",

  "chatgpt.continuesElsewhere": "ChatGPT 显示这个对话还有后续内容在别处，因此可能缺少消息。",
  "chatgpt.viewerPage": "这是 chat.html，即 ChatGPT 导出数据附带的查看页面。",
  "chatgpt.viewerPageFix": "请用 --from 指定同一文件夹中的 conversations.json，或整个导出的 zip 或文件夹。",

  "claude.manifestAlone": (names) =>
    `这是 Claude 导出数据的清单，本身不含对话，同一文件夹中也没有这些文件：${formatNameList(names)}。`,
  "claude.manifestEmpty": "这是 Claude 导出数据的清单，本身不含对话，也没有列出任何对话文件。",
  "claude.manifestFix": "请在已登录 Claude 的浏览器中，通过清单里的链接下载 conversations 压缩包，并放到同一文件夹中。",
  "claude.zipMissing": (name) => `Claude 导出数据的清单列出了 ${name}，但它不在清单所在的文件夹中。`,
};
