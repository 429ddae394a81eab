// Invented chats for the benchmarks: 40 KB each on average, skewed like real ones, over half of them in Chinese.
import { closeSync, openSync, writeSync } from "node:fs";
import { loadSource } from "../loadSource.js";

const { toMappingExport, createHistory, createMessage, T0, createUuid } = loadSource("test/support/deepseek.ts");

const VOCABULARY = {
  en: "the of to we it and that for with should not when use keep each because service table worker event lease shard backlog quota cursor ledger tenant digest rollout replica webhook payload invoice latency".split(
    " ",
  ),
  zh: "的 了 我们 应该 不要 先 再 如果 因此 服务 数据表 任务 事件 租约 分片 积压 配额 游标 账本 租户 摘要 发布 副本 回调 负载 发票 延迟 幂等 重试 告警".split(
    " ",
  ),
};
/** Search terms that occur in one chat of every 400. */
export const RARE_WORDS = { en: "Zugzwang", zh: "熔断阈值" };

function createTextGenerator(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0 || 1;
  const getRandom = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const pickCount = (max) => 1 + Math.floor(getRandom() * max);
  const generateSome = (max, make) => Array.from({ length: pickCount(max) }, make);
  const language = getRandom() < 0.6 ? "zh" : "en";
  const generateWord = (from = language) => VOCABULARY[from][Math.floor(getRandom() ** 1.6 * VOCABULARY[from].length)];
  const generateClause = () =>
    Array.from({ length: 4 + pickCount(7) }, () => generateWord()).join(language === "zh" ? "" : " ");
  const generateSentence = () =>
    language === "zh" ? `${generateClause()}，${generateClause()}。` : `So ${generateClause()}, ${generateClause()}. `;
  const generateParagraph = () => generateSome(4, generateSentence).join("").trim();
  const blockGenerators = [
    () => `## ${generateClause()}`,
    () => generateSome(5, () => `- **${generateWord()}**: ${generateSentence()}`).join("\n"),
    () =>
      `\`\`\`ts\n${generateSome(20, () => `const ${generateWord("en")} = await load<Row>("${generateWord("en")}", ${pickCount(99)});`).join("\n")}\n\`\`\``,
    () => `${generateSentence()}\\( p_{${pickCount(9)}} \\le 1 \\)\n\n\\[\nt = \\frac{n}{${pickCount(64)}}\n\\]`,
    () => `| a | b |\n|---|---|\n${generateSome(4, () => `| ${generateWord()} | ${generateClause()} |`).join("\n")}`,
    ...Array(4).fill(generateParagraph),
  ];
  return {
    getRandom,
    pickCount,
    generateSome,
    generateClause,
    generateParagraph,
    generateBlock: () => blockGenerators[pickCount(blockGenerators.length) - 1](),
  };
}

/** Generates a DeepSeek chat from the seed `n`. Without `rounds`, the round count has a long-tailed distribution. */
export function generateChat(n, rounds) {
  const { getRandom, pickCount, generateSome, generateClause, generateParagraph, generateBlock } =
    createTextGenerator(n);
  const [hasThinking, hasSearch] = [getRandom() < 0.55, getRandom() < 0.15];
  const generateSearchResult = (_, index) => ({
    url: `https://example.com/${pickCount(1e6)}`,
    title: generateClause(),
    snippet: generateParagraph(),
    cite_index: index + 1,
  });
  const generateResponse = () => [
    ...(hasSearch ? [{ type: "SEARCH", results: generateSome(9, generateSearchResult) }] : []),
    ...(hasThinking ? [{ type: "THINK", content: generateSome(9, generateParagraph).join("\n\n") }] : []),
    {
      type: "RESPONSE",
      content: generateSome(24, generateBlock).join("\n\n") + (hasSearch ? "\n\nSee there.[citation:1]" : ""),
    },
  ];
  const messages = [];
  const addMessage = (role, parent, content) =>
    messages.push(createMessage(messages.length + 1, parent || null, role, content));
  for (
    let remainingRounds = rounds ?? Math.min(400, Math.ceil(3.2 / (1.005 - getRandom()) ** 0.75) - 2);
    remainingRounds > 0;
    remainingRounds--
  ) {
    const rare = n % 400 === 0 && messages.length === 0 ? ` ${RARE_WORDS.en} ${RARE_WORDS.zh}` : "";
    const question = addMessage("USER", messages.length, generateParagraph() + rare);
    if (getRandom() < 0.05) addMessage("ASSISTANT", question, generateResponse());
    addMessage("ASSISTANT", question, generateResponse());
  }
  return createHistory(messages, { id: createUuid(n), title: generateClause(), updated_at: T0 - 3000 * n });
}

/** Converts a DeepSeek chat to ChatGPT's export format, with all the fields of a full export. */
function toChatgptExport({ chat_session: session, chat_messages: messages }) {
  const toNodeId = (number) => session.id.slice(0, -4) + number.toString(16).padStart(4, "0");
  const mapping = { [toNodeId(0)]: { id: toNodeId(0), message: null, parent: null, children: [] } };
  for (const { message_id: number, parent_id: parentNumber, role, inserted_at: time, fragments } of messages) {
    const [id, parent] = [toNodeId(number), toNodeId(parentNumber ?? 0)];
    const message = {
      id,
      author: { role: role.toLowerCase(), name: null, metadata: {} },
      create_time: time,
      update_time: null,
      content: { content_type: "text", parts: [fragments.at(-1).content] },
      status: "finished_successfully",
      end_turn: role === "USER" ? null : true,
      weight: 1,
      // Much of a real export is metadata that no reader shows.
      metadata: { unshown: fragments.slice(0, -1) },
      recipient: "all",
    };
    mapping[id] = { id, message, parent, children: [] };
    mapping[parent].children.push(id);
  }
  const { id, title, inserted_at: created, updated_at: updated, current_message_id: current } = session;
  return { title, create_time: created, update_time: updated, mapping, current_node: toNodeId(current), id };
}

/** Writes `count` generated chats to `path` in the `conversations.json` format of `site`, and returns `path`. */
export function writeExport(path, count, site = "deepseek") {
  const fd = openSync(path, "w");
  const toExportFormat = site === "chatgpt" ? toChatgptExport : toMappingExport;
  for (let n = 0; n < count; n++) writeSync(fd, (n ? "," : "[") + JSON.stringify(toExportFormat(generateChat(n))));
  writeSync(fd, "]");
  closeSync(fd);
  return path;
}
