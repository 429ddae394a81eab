import type { search as english } from "../en/search.ts";

export const search: typeof english = {
  "search.noWords": "请给出要搜索的词。",
  "search.noWordsFix": "例如：dsweb search redis 连接池",
  "search.noArchive": (path) => `${path} 没有可供搜索的归档。`,
  "search.noArchiveFix":
    "请先运行 `dsweb export --all` 建立归档，或从官方导出文件导入：`dsweb export --all --from 文件.zip`。",
  "search.notWithIn": (flag) => `--${flag} 用于筛选对话，而 --in 只搜索一个对话。`,
  "search.notWithInFix": (flag) => `请去掉 --${flag}。`,
  "search.unindexed": (chats) =>
    `搜索索引缺少 ${chats} 个对话，本次搜索会慢一些。下次运行 \`dsweb export --all\` 时会自动补上。`,
  "search.lost": (title, others) =>
    `“${title}”${others ? `等 ${others + 1} 个对话` : ""}的原始副本已丢失，搜索结果可能缺少其中的部分内容。笔记仍然保留，运行 \`dsweb export --all\` 或重新导入即可取回。`,

  "search.round": (round) => `第 ${round} 轮：`,
  "search.noChat": "没有同时包含这些词的对话。",
  "search.noRound": "这个对话里没有哪一轮同时包含这些词。",
  "search.chats": (chats) => `共 ${chats} 个对话。`,
  "search.bestChats": (shown, total) => `共 ${total} 个对话，以上是最相关的 ${shown} 个。`,
  "search.rounds": (rounds) => `共 ${rounds} 轮。`,
  "search.next": (command) => `下一步：${command}`,
};
