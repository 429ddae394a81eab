// The names that transcripts use for the user and the assistant.
import type { Message } from "../../model/chat.ts";

export interface Speaker {
  role: Message["role"];
  /** Other documents use the name too, as a FAQ uses "Q" and "A". */
  isAmbiguous: boolean;
}

const MODELS = [
  "deepseek|chatgpt|gpt|openai|o[134]|claude|gemini|bard|(?:github )?copilot|grok|perplexity|mistral|le chat|llama|gemma|meta ai",
  "kimi|moonshot|doubao(?:-seed)?|yuanbao|hunyuan|qwen|qwq|tongyi|chatglm|glm|ernie|minimax|cursor|codex|manus",
  "深度求索|豆包|(?:腾讯)?元宝|(?:腾讯)?混元|(?:通义)?千问|通义|智谱(?:清言)?|文心(?:一言)?|文小言|(?:讯飞)?星火",
].join("|");
/** What may follow a model's name: `GPT-4o mini`, `Claude 3.5 Sonnet`, `DeepSeek AI`, `Kimi 智能助手`. */
const VERSION =
  "(?:[ -]?[a-z]?\\d[\\w.:]{0,12}|[ -]?(?:ai|chat|assistant|response|mini|lite|pro|flash|max|plus|turbo|thinking|reasoner|coder|instruct|preview|sonnet|opus|haiku|智能助手|助手|回答|回复)){0,4}";

const NAMES: [RegExp, Speaker][] = [
  [
    /^(?:user|you|human|prompt|user prompt|用户|用戶|使用者|你|您|人类|用户提问|用户消息|我的提问)$/,
    { role: "user", isAmbiguous: false },
  ],
  [/^(?:me|i|q|question|我|问|問|提问|问题)$/, { role: "user", isAmbiguous: true }],
  [
    new RegExp(
      `^(?:assistant|response|ai|ai ?(?:assistant|response|助手|回答|回复)|助手(?:回答|回复)?|助理|智能助手|(?:${MODELS})${VERSION})$`,
    ),
    { role: "assistant", isAmbiguous: false },
  ],
  [/^(?:a|answer|reply|bot|chatbot|model|agent|答|回答|回复|模型|机器人)$/, { role: "assistant", isAmbiguous: true }],
];

const IN_BRACKETS = /(?: ?[(（[][^()（）[\]]*[)）\]]){1,3}[^\p{L}\p{N}]*$/u;
/** Patterns that are removed from a name. A line with any other words is an ordinary heading, whose text must be kept. */
const DECORATIONS = [
  /[*_#`]/g,
  // Before it: an emoji, a time, a number, "Round 2", "Message from".
  /^[^\p{L}]*(?:(?:round|turn|message|第) ?\d+ ?轮?[^\p{L}]*|message from |来自 ?)?/u,
  // After it: a time or a model, in brackets or after a separator, in either order.
  IN_BRACKETS,
  new RegExp(` [·•|@] .*| [-–—] (?:${MODELS}|.*\\d(?:[:/]\\d|\\d{3})).*|[:：]? \\d{1,4}[-/:年].*`),
  IN_BRACKETS,
  /[^\p{L}\p{N}]*$/u,
  /(?: said| says| asked| wrote| replied| responded| ?说| ?的消息| \d+|(?<=^[qa问答]|^问题|^回答)\d+)$/,
];

/** `rawName` in lower case and without `DECORATIONS`. */
export const normalizeSpeakerName = (rawName: string): string =>
  DECORATIONS.reduce((name, decoration) => name.replace(decoration, ""), rawName.toLowerCase());

/** The speaker for a normalized `name`, or undefined if it is unknown. */
export const findSpeaker = (name: string): Speaker | undefined => NAMES.find(([names]) => names.test(name))?.[1];
