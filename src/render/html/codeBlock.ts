import hljs from "highlight.js/lib/common";
import { stripControlCharacters } from "../../shared/text.ts";
import { escapeHtml, escapePrintable } from "./elements.ts";

const MAX_HIGHLIGHTED_LENGTH = 50_000;
/** Several grammars take quadratic time on a long line, or on a long run of bare words. Such text is data, not code. */
const SLOW_TO_HIGHLIGHT = /^.{1000}|(?<![\w\s.])[\w\s.]{1500}/m;

/** `info` is a fence's info string: a language, and perhaps a file name. */
export function renderCodeBlock(source: string, info = ""): string {
  const code = stripControlCharacters(source);
  const language = /^[\w+#-]*/.exec(info)?.[0] ?? "";
  const canHighlight =
    code.length <= MAX_HIGHLIGHTED_LENGTH && hljs.getLanguage(language) && !SLOW_TO_HIGHLIGHT.test(code);
  const html = canHighlight ? hljs.highlight(code, { language, ignoreIllegals: true }).value : escapePrintable(code);
  const caption = info && `<figcaption>${escapeHtml(info)}</figcaption>`;
  return `<figure class="code">${caption}<pre><code>${html}</code></pre></figure>`;
}
