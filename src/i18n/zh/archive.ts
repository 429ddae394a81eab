import type { archive as english } from "../en/archive.ts";
import { formatNameList } from "./common.ts";

export const archive: typeof english = {
  "archive.newerFormat": (found, known) =>
    `这个归档的格式（版本 ${found}）高于当前 dsweb 支持的版本（${known}），因此未做任何改动。`,
  "archive.update": "请更新 dsweb。",
  "archive.cannotRead": (path, code) => `无法读取 ${path}（${code}）。`,
  "archive.checkPermissions": "请检查它的权限。",
  "archive.cannotWrite": (path, code) => `无法写入 ${path}（${code}）。`,
  "archive.giveOtherFolder": "请用 --out 指定一个有写入权限的文件夹。",
  "archive.diskFull": (path, code) => `无法写入 ${path}（${code}）：磁盘已满或出现故障。`,
  "archive.makeRoom": "已保存的内容不会丢失。请腾出空间后重新运行。",
  "archive.lostCopy": (id) => `归档中对话 ${id} 的原始副本已丢失或损坏。`,
  "archive.fetchAgain": "对应的笔记仍然保留。运行 `dsweb export --all` 或重新导入即可恢复副本。",
  "archive.copyWasLost": (title) => `“${title}”的一份原始副本已丢失或损坏，笔记仍然保留。`,
  "archive.attachmentNotCopied": (title, why) => `“${title}”有一个附件未能复制。${why}`,
  "archive.aboutChat": (title, what) => `“${title}”：${what}`,

  "archive.thisArchive": "这个归档",
  "archive.waitingForLock": (what) => `另一个 dsweb 进程正在使用${what}，等待中…`,
  "archive.lockTimedOut": (what) => `另一个 dsweb 进程占用${what}已超过一分钟。`,
  "archive.letItFinish": "请等它结束或将它停止，然后重试。",
  "archive.lockLost": "另一个 dsweb 进程已接管，本次运行已停止。",
  "archive.runAgain": "请重新运行。",

  "archive.editsKept": (kept, written) => `你在 ${kept} 中的修改已保留，新版本写入了 ${written}。`,
  "archive.linesKept": (kept, written) => `${kept} 中有别处没有的内容，已原样保留，新版本写入了 ${written}。`,
  "archive.noteIsNewer": (path) => `${path} 的内容比归档中的原始副本还要新，已原样保留。`,
  "archive.notRemoved": (path) => `${path} 含有原始副本中没有的文字，因此未被删除。`,
  "archive.unparsableNote": (path) => `${path} 没有原始副本，也无法解析为笔记。`,
  "archive.invalidOptions": (path) => `${path} 不是有效的选项文件，其中可能有合并冲突。`,
  "archive.invalidOptionsFix": "请修正该文件，或从 git 恢复。",
  "archive.thinkingUnknown":
    "这个归档没有已保存的选项，因此思考过程只会写入已含有思考过程的笔记。要设置该选项，请运行 `dsweb export --all` 并加上 --thinking 或 --no-thinking。",
  "archive.filesRemoved": (count) => `已删除 ${count} 个 HTML 或 JSON 文件：--all --format md 只保留 Markdown 笔记。`,
  "archive.secretsInGit": (count) =>
    `有 ${count} 篇笔记含有密钥或密码，而这个文件夹位于 git 工作区内。提交前请先检查。`,

  "archive.wrongAccount": (owner, other) => `这个归档属于 ${owner}，但当前登录的是另一个账号（${other}）。`,
  "archive.useProfile": "请用 --profile 名称 为第二个账号单独登录和归档，或用 --out 指定另一个文件夹。",
  "archive.otherTeamMember": "当前登录的似乎是另一个账号：它与归档所属的账号在同一个团队，但没有归档中的任何对话。",
  "archive.accountNotVerified": (reason) => `无法确认当前登录的是不是归档所属的账号。${reason}`,
  "archive.skippedListHadChats": "归档中有可能来自那里的对话，因此这次同步不完整。",
  "archive.staleRead": "网站返回的版本比列表显示的旧。下次同步会重新读取。",
  "archive.emptyList": (archived) =>
    `网站的对话列表是空的，但归档中有 ${archived} 个来自该网站的对话。归档没有删除任何内容。如果你并未在网站上删除对话，请稍后重试。`,
  "archive.syncLimit": (limit, waiting) =>
    `每次同步最多向该网站发送 ${limit} 次读取对话的请求，还有 ${waiting} 个尚未读取。稍后再次运行即可接着同步。`,
  "archive.useOfficialExport": "首次备份建议先向网站申请官方导出，再导入：`dsweb export --all --from 文件.zip`。",
  "archive.postponed": (count) => `还有 ${count} 个对话的归档副本可能缺少细节，以后的同步会陆续补齐。`,
  "archive.tooManyFailures": (failures, waiting) => `连续失败 ${failures} 次，其余 ${waiting} 个对话留待下次同步。`,

  "archive.didNotFinish": "同步未完成，或仍在进行中。",
  "archive.chatsNotSaved": (count) => `有 ${count} 个对话未能保存。`,
  "archive.wasIncomplete": "同步结果不完整。",
  "archive.otherAccount": "当时登录的账号与这个归档所属的账号不同。",
  "archive.failedBeforeUpgrade": "那次同步是在更新 dsweb 之前运行的，请重新同步，看看问题是否仍然存在。",
  "archive.syncFailed": (when, why) => `上次同步（${when}）失败：${why}`,
  "archive.siteSyncFailed": (site, when, why) => `上次与 ${site} 同步（${when}）失败：${why}`,
  "archive.syncedOn": (when) => `归档上次同步于 ${when}。`,
  "archive.siteSyncedOn": (site, when) => `归档上次与 ${site} 同步于 ${when}。`,
  "archive.importedOn": (when) => `归档上次同步于 ${when}，来源是文件。`,
  "archive.neverSynced": "归档还没有完整同步过：`dsweb export --all`。",

  "archive.contradiction": (name) => `--${name} 和 --no-${name} 不能同时使用。`,
  "archive.noSuchFormat": (format) => `不支持“${format}”格式。`,
  "archive.chooseFormat": (formats) => `可选的格式有 ${formatNameList(formats)}。`,
  "archive.namesOrAll": "指定了对话，就不能再使用 --all、--since 或 --until。",
  "archive.demoRefused": (directory) => `${directory} 中存有你自己的对话，不能混入虚构的示例对话。`,
  "archive.demoElsewhere": "请用 --out 为示例对话另外指定一个文件夹。",
  "archive.demoNote": (directory) => `这些对话是虚构的。备份自己的对话之前，请先删除 ${directory}。`,
  "archive.stoppedEarly": "导出中途停止。",
  "archive.counts": (written, unchanged, failed) =>
    `已写入 ${written} 个对话，${unchanged} 个无变化${failed > 0 ? `，${failed} 个失败` : ""}`,
  "archive.summary": (counts, directory) => `${counts}，归档位于 ${directory}`,
  "archive.summaryWithFiles": (counts, files) => `${counts}：\n${files}`,
  "archive.deletedNotes": (count) => `你删除的 ${count} 篇笔记不会重新生成。如需找回，请指定该对话再导出一次。`,
  "archive.chatsRead": (count) => `已读取 ${count} 个对话…`,
  "archive.progress": (done, total, left) => `${done}/${total} 个对话${left && `，${left}`}`,
  "archive.secondsLeft": (seconds) => `还需 ${seconds} 秒`,
  "archive.minutesLeft": (minutes) => `还需 ${minutes} 分钟`,
};
