import { buildHandoff } from "../../src/operations/handoff.ts";
import { createChat } from "../support/chats.ts";

const commands = {
  show: ({ id }, rounds) => `dsweb show ${id} --rounds ${rounds}`,
  search: ({ id }) => `dsweb search WORDS --in ${id}`,
  handoff: ({ id }, rounds) => `dsweb handoff ${id} --rounds ${rounds}`,
};

export const createHandoff = (chats, options = {}) => buildHandoff(chats, { commands, ...options });

export const createPack = (turns, options = {}, fields = {}) =>
  createHandoff([createChat(turns, fields)], options).pack;

export const extractLines = (pack) => pack.split("\n").filter((line) => /^\d+\. Q: /.test(line));

export const listVerbatimRounds = (pack) =>
  Array.from(pack.matchAll(/^\[dsweb\] Round (\d+), user:$/gm), ([, number]) => Number(number));

/** Returns the line of a one-round chat that is packed with `lineChars`. */
export const createFirstLine = (question, answer, lineChars, options = {}) =>
  extractLines(createPack([question, answer], { keep: 0, lineChars, ...options }))[0];

export const PADDING =
  "There are many ways to look at this, and people have argued about it for years. It depends on the team, on its " +
  "habits and on how much time there is. Plenty has been written on the subject, some of it quite thoughtful.";
export const CHINESE_PADDING =
  "这方面的讨论由来已久，不同的团队有各自的习惯，网上也有许多文章可以参考，大家的看法各有道理，读起来也颇有意思。";

/** Returns the turns of `count` low-scoring rounds. */
export const createFillerTurns = (count, chinese = false) =>
  Array.from({ length: count }, (_, n) =>
    chinese
      ? [`再讲讲第 ${n} 个模块的情况。`, `好问题！${CHINESE_PADDING.repeat(3)}`]
      : [`Tell me more about module ${n} and its history.`, `Great question! ${PADDING} ${PADDING}`],
  ).flat();
