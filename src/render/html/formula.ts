import temml from "temml";
import scriptFont from "temml/dist/Temml.woff2";
import temmlStyle from "temml/dist/Temml-Local.css";
import type { Formula } from "../../markdown/parse/math.ts";
import { escapePrintable } from "./elements.ts";

const MAX_TEX_LENGTH = 5000;
/** A macro that the chat defines can grow exponentially when it is expanded. */
const DEFINES_MACRO = /\\(?:[gex]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-zA-Z])/;
/** Temml's limit on sizes that the TeX specifies, in em and in points. */
const MAX_SIZE: [number, number] = [30, 300];

/** The approximate width of a printed line inside a list, in em. */
const LINE_WIDTH = 36;
/** MathML elements that stack their children vertically. */
const STACKED = /^(?:mfrac|mtable|mover|munder|munderover)$/;

/** Returns an upper estimate of the width of `math` in em; with `wraps`, that of its widest unbreakable part. */
function estimateWidth(math: string, wraps: boolean): number {
  const openElements = [{ width: 0, stacks: false }];
  for (const [, slash, tag = "", selfClosed, text = ""] of math.matchAll(/<(\/?)(\w+)[^>]*?(\/?)>([^<]*)/g)) {
    if (!slash) {
      const characters = text.replace(/&\w+;/g, "x");
      const padding = tag === "mo" || tag === "mtd" || tag === "mspace" ? 0.8 : 0;
      const width = 0.68 * characters.length + 0.4 * (characters.match(/\p{sc=Han}/gu)?.length ?? 0) + padding;
      openElements.push({ width, stacks: STACKED.test(tag) || (wraps && tag === "math") });
    }
    const [closed, parent] = slash || selfClosed ? [openElements.pop(), openElements.at(-1)] : [];
    if (closed && parent)
      parent.width = parent.stacks ? Math.max(parent.width, closed.width) : parent.width + closed.width;
  }
  return Math.ceil(openElements[0]?.width ?? 0);
}

/** A wide formula is rendered in inline mode, the only one that wraps. If it is still too wide, `--width` shrinks it in print. */
function renderMathMl(tex: string, display: boolean): string {
  const options = { throwOnError: true, maxSize: MAX_SIZE };
  const wrapMath = (extraClass: string, math: string): string =>
    `<span class="math${display ? " display" : ""}${extraClass}" title="${escapePrintable(tex.trim())}">${math}</span>`;
  let math = temml.renderToString(tex, { ...options, displayMode: display });
  if (tex.length < LINE_WIDTH || estimateWidth(math, false) <= LINE_WIDTH) return wrapMath("", math);
  const wraps = !/\\(?:begin|tag|\\)/.test(tex);
  if (wraps)
    math = temml.renderToString(tex, { ...options, wrap: "tex" }).replace("<math", `<math displaystyle="${display}"`);
  const width = estimateWidth(math, wraps);
  return width <= LINE_WIDTH ? wrapMath("", math) : wrapMath(" wide", `<span style="--width:${width}">${math}</span>`);
}

/** Short formulas repeat often, and Temml is slow. */
const formulaCache = new Map<string, string>();
const [MAX_CACHE_ENTRIES, MAX_CACHED_TEX_LENGTH] = [1000, 80];

function renderCachedMathMl(tex: string, display: boolean): string {
  if (tex.length > MAX_CACHED_TEX_LENGTH) return renderMathMl(tex, display);
  if (formulaCache.size >= MAX_CACHE_ENTRIES) formulaCache.clear();
  const key = `${display} ${tex}`;
  const cached = formulaCache.get(key);
  if (cached) return cached;
  const math = renderMathMl(tex, display);
  // A sliced string keeps its whole message in memory; a clone does not.
  formulaCache.set(structuredClone(key), structuredClone(math));
  return math;
}

/** Returns MathML, or `source` as code if the TeX is invalid, too long or defines a macro. */
export function renderFormulaHtml({ tex, display }: Formula, source: string): string {
  const renderSource = (): string => `<code class="tex">${escapePrintable(source)}</code>`;
  if (tex.length > MAX_TEX_LENGTH || DEFINES_MACRO.test(tex)) return renderSource();
  try {
    return renderCachedMathMl(tex, display);
  } catch {
    return renderSource();
  }
}

/** Returns the CSS for the formulas in `html`. Temml's font is embedded only if they use its primes or script capitals. */
export function getFormulaStyle(html: string): string {
  if (!html.includes("<math")) return "";
  const font = html.includes("tml-prime") || html.includes("mathscr") ? scriptFont : "";
  return temmlStyle.replace(/@font-face \{[^}]*\}/, (rule) =>
    font ? rule.replace("Temml.woff2", `data:font/woff2;base64,${font}`) : "",
  );
}
