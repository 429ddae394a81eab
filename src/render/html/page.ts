import { createHash } from "node:crypto";
import { escapeHtml } from "./elements.ts";
import baseStyle from "./page.css";

interface HtmlDocument {
  title: string;
  /** Text from which the `lang` attribute is detected. */
  languageSample: string;
  style: string;
  body: string;
  /** The only script that the Content Security Policy allows. */
  script?: string;
  /** Identifies the chat of a page that is read without its raw copy. */
  metadata?: object;
}

/** Allows inline styles, which formulas use, and only local images. */
const CONTENT_SECURITY_POLICY =
  "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; font-src data:; img-src 'self' file: data:";

/** Browsers choose the glyphs of Han characters by the `lang` attribute. */
function detectLanguage(text: string): string {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(text)) return "ja";
  if (/\p{sc=Hangul}/u.test(text)) return "ko";
  return /\p{sc=Han}/u.test(text) ? "zh" : "en";
}

/** Renders a complete document that loads nothing from the network. */
export function renderHtmlDocument({ title, languageSample, style, body, script, metadata }: HtmlDocument): string {
  const scriptPolicy = script ? `; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'` : "";
  const metaTag = metadata ? `<meta name="dsweb-chat" content="${escapeHtml(JSON.stringify(metadata))}">\n` : "";
  return `<!doctype html>
<html lang="${detectLanguage(languageSample)}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_SECURITY_POLICY}${scriptPolicy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
${metaTag}<title>${escapeHtml(title)}</title>
<link rel="icon" href="data:,">
<style>
${baseStyle}${style}</style>
</head>
<body>
${body}${script ? `\n<script>${script}</script>` : ""}
</body>
</html>
`;
}
