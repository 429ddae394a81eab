import type { handoff as english } from "../en/handoff.ts";

export const handoff: typeof english = {
  "handoff.limitTooSmall": (limit, minTokens) =>
    `${limit} 个 token 的上限太小：这个交接包光是开头和结尾就需要 ${minTokens} 个。`,
  "handoff.raiseLimit": "请调高上限，2000 以上才能得到有用的交接包。",
  "handoff.roundsOfOneChat": "每个对话的轮次都从 1 开始，所以指定轮次时只能选一个对话。",

  "code.none": "这个对话里没有代码块。",
  "code.headings": " 编号   轮次  语言           行数  文件",
  "code.howToWrite": "加上 `--out 文件夹` 可以把它们保存为文件。",
  "code.wrote": (files, directory) => `已将 ${files} 个文件写入 ${directory}。`,
  "code.remarks": (first, second) => `（${first}${second && `，${second}`}）`,
  "code.fromUser": "来自用户",
  "code.earlierVersion": "旧版本",
  "code.unchanged": "没有变化",
  "code.skipped": "已跳过",
  "code.cut-off": "被截断了",
  "code.elided": "省略了部分代码",
  "code.excerpt": "似乎只是一个片段",
  "code.outside": (name, path) => `${name} 在目标文件夹之外，已改存为 ${path}。`,
  "code.versionControl": (name, path) => `${name} 属于版本控制系统，已改存为 ${path}。`,
  "code.invalidName": (name, path) => `${name} 在某些系统上不是合法的文件名，已改存为 ${path}。`,
  "code.nameClash": (name, path) => `${name} 与另一个文件重名，已改存为 ${path}。`,
  "code.block": (number, round) => `代码块 ${number}（第 ${round} 轮）`,
  "code.muchShorter": (path, block, before) => `${path} 取自${block}，长度不到${before}的一半，请检查它是否完整。`,
  "code.noWholeVersion": (path, block, incompleteKind) => `${path} 没有完整的版本：${block}${incompleteKind}。`,
  "code.mergePart": (path, round, block, incompleteKind, part) =>
    `由于${block}${incompleteKind}，${path} 用的是第 ${round} 轮的完整版本。请把 ${part} 合并进去。`,
  "code.badFolder": (directory, reason) => `无法把 ${directory} 用作文件夹：${reason}。`,
  "code.otherFolder": "请给 --out 换一个文件夹。",
  "code.itIsAFile": "它是一个文件",
  "code.notWritten": (path, reason) => `未写入 ${path}：${reason}。`,
  "code.isLink": (path) => `${path} 是一个符号链接`,
  "code.isFile": (path) => `${path} 是一个文件`,
  "code.exists": "文件已存在，dsweb 不会覆盖它",
};
