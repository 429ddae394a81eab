import type { common as english } from "../en/common.ts";

const SYSTEM_ERRORS = new Map([
  ["EACCES", "没有权限"],
  ["EPERM", "没有权限，或文件正被其他程序占用"],
  ["EBUSY", "文件正被其他程序占用"],
  ["EEXIST", "已有同名的文件"],
  ["EISDIR", "这是一个文件夹"],
  ["ENOTDIR", "路径中有一级不是文件夹"],
  ["ENOENT", "文件或文件夹不存在"],
  ["ENAMETOOLONG", "文件名太长"],
  ["ELOOP", "链接形成了循环"],
  ["ENOSPC", "磁盘已满"],
  ["EDQUOT", "磁盘配额已用完"],
  ["EROFS", "磁盘是只读的"],
  ["EIO", "磁盘读写出错"],
  ["EMFILE", "打开的文件太多"],
]);

/** Replaces the commas between `names` with the Chinese enumeration comma. */
export const formatNameList = (names: string): string => names.replaceAll(", ", "、");

export const common: typeof english = {
  "common.verbatim": (text) => text,
  "common.systemError": (code, path) => `${SYSTEM_ERRORS.get(code) ?? "系统报错"}（${code}${path && `：${path}`}）`,
  "common.lines": (first, second) => `${first}\n${second}`,
  "common.sentences": (first, second) => `${first}${second}`,

  "chat.missingMessage": (beforeId, gapCount) =>
    `对话有缺失：消息 ${beforeId} 之前少了消息${gapCount > 1 ? `，另有 ${gapCount - 1} 处缺失` : ""}。`,
  "chat.missingLastMessage": (id) => `对话的最后一条消息（${id}）缺失。`,
  "chat.unknownPart": (name) => `无法识别类型为 ${name} 的内容，已用占位符代替。`,
};
