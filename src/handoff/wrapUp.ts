/** The prompts that a user pastes at the end of a chat, so that the site's model summarizes it. */
export const WRAP_UP_REQUESTS = {
  en:
    "I am handing this conversation to a coding agent that has not seen it. Write the summary that it will work from: " +
    "the goal, every requirement and constraint that I gave, the decisions as they stand now, what we rejected and why, " +
    "the final version of each schema, interface and table, and the open questions and next steps. " +
    "Keep exact names, numbers and paths. Leave out whatever was overruled, and add nothing new.",
  zh:
    "我要把这段对话交给一个没看过它的编程智能体。请写一份总结，让它可以直接照着做：" +
    "目标，我提出的全部需求和约束，目前最终的决定，否决了哪些方案及原因，" +
    "各个数据结构、接口和表格的最终版本，以及尚未解决的问题和下一步。" +
    "名称、数字和路径请保持原样。已被推翻的内容不要写，也不要添加新内容。",
};

/** A request is compared in chunks of 6 letters, so that most chunks still match after a few words are changed. */
const CHUNK = /.{6}/g;
const MIN_MATCH_RATIO = 0.7;
const MAX_CHARS = 2000;

const extractLetters = (text: string): string => text.toLowerCase().replace(/[^a-z\u4e00-\u9fff]+/g, "");

const REQUEST_CHUNKS = Object.values(WRAP_UP_REQUESTS).map((request) => extractLetters(request).match(CHUNK) ?? []);

/** True if `text` contains most of a wrap-up request. White space, punctuation and added words are ignored. */
export function isWrapUpRequest(text: string): boolean {
  if (text.length < WRAP_UP_REQUESTS.zh.length * MIN_MATCH_RATIO || text.length > MAX_CHARS) return false;
  const letters = extractLetters(text);
  return REQUEST_CHUNKS.some(
    (chunks) => chunks.filter((chunk) => letters.includes(chunk)).length >= MIN_MATCH_RATIO * chunks.length,
  );
}
