import { isWebUrl } from "../../../markdown/links.ts";
import { toSingleLine } from "../../../shared/text.ts";
import { findByClass, findByTag, findOutermost, getNodeText, hasClass } from "./dom.ts";
import { convertToMarkdown } from "./markdown.ts";
import type { PageRow } from "./page.ts";

// Class names with `ds-` have been stable. Pages from early 2025 have only the hashed names.
const MESSAGE = "ds-message";
const QUESTION = ["ds-collapsible-text", "fbb737a4"];
const REASONING = ["ds-think-content", "e1675d8b"];
const ANSWER = ["ds-markdown", "ds-assistant-message-main-content"];
const FILE_NAME = "f3a54b52";
const BUTTONS = ["ds-flex", "ds-button", "ds-icon-button", "ds-icon"];
const PART_CLASSES = [...QUESTION, ...REASONING, ...ANSWER, FILE_NAME];
const REASONING_LABEL = /^(?:Thought for|已(?:深度)?思考\s*[（(]用时)\s*(\d+)\s*(?:seconds?|秒[）)])$/;

/** A message, and the element at which it begins. */
export interface FoundRow extends PageRow {
  element: Element;
}

function findReasoningSeconds(element: Element): number | undefined {
  for (let child = element.firstChild; child; child = child.nextSibling) {
    const seconds = REASONING_LABEL.exec(child.nodeValue?.trim() ?? "")?.[1];
    if (seconds) return Number(seconds);
  }
  return undefined;
}

const isPartElement = (element: Element): boolean =>
  hasClass(element, ...PART_CLASSES) || findReasoningSeconds(element) !== undefined;

/** A link outside a reply's text is a page that the model opened. */
const isOpenedPage = (element: Element): boolean =>
  element.localName === "a" &&
  isWebUrl(element.getAttribute("href") ?? "") &&
  findOutermost(element, isPartElement).length === 0;

const isUserPart = (part: Element): boolean => hasClass(part, ...QUESTION, FILE_NAME);

function getQuestionText(element: Element): string {
  const [inner = element] = findByClass(element, ...QUESTION);
  for (const buttons of findByClass(inner, ...BUTTONS)) buttons.remove();
  return getNodeText(inner)
    .replace(/^\s*\n/, "")
    .trimEnd();
}

/** Early pages show reasoning as the Markdown that the model wrote, not rendered. */
function getReasoningText(element: Element): string {
  const isRendered = (inner: Element): boolean => hasClass(inner, ...ANSWER) || !/^(p|div)$/.test(inner.localName);
  const paragraphs = findByTag(element, "p");
  if (paragraphs.length === 0 || findOutermost(element, isRendered).length > 0) return convertToMarkdown(element);
  return paragraphs.map(getNodeText).filter(Boolean).join("\n\n");
}

function toRow(element: Element, parts: Element[]): FoundRow {
  const pieces: PageRow["pieces"] = [];
  let last: PageRow["pieces"][number] | undefined;
  for (const part of parts) {
    if (isOpenedPage(part)) {
      pieces.push({ kind: "page", text: toSingleLine(getNodeText(part)), url: part.getAttribute("href") ?? "" });
      continue;
    }
    if (hasClass(part, FILE_NAME)) pieces.push({ kind: "file", text: getNodeText(part).trim() });
    else if (hasClass(part, ...QUESTION)) pieces.push({ kind: "text", text: getQuestionText(part) });
    else if (hasClass(part, ...REASONING)) {
      if (last?.kind === "reasoning" && !last.text) last.text = getReasoningText(part);
      else pieces.push({ kind: "reasoning", text: getReasoningText(part) });
    } else if (hasClass(part, ...ANSWER)) pieces.push({ kind: "text", text: convertToMarkdown(part) });
    else pieces.push({ kind: "reasoning", text: "", seconds: findReasoningSeconds(part) });
    last = pieces.at(-1);
  }
  const role = parts.length > 0 && parts.every(isUserPart) ? "user" : "assistant";
  return { element, role, pieces: pieces.filter(({ kind, text }) => text || kind === "reasoning" || kind === "page") };
}

function parseMessageElement(message: Element): FoundRow {
  const found = findOutermost(message, isPartElement);
  const parts = found.every(isUserPart)
    ? found
    : findOutermost(message, (part) => isPartElement(part) || isOpenedPage(part));
  // If the question's class name changes, a message without any known part is still treated as a question.
  const text = parts.length === 0 ? getQuestionText(message) : "";
  return text ? { element: message, role: "user", pieces: [{ kind: "text", text }] } : toRow(message, parts);
}

/** Pages from early 2025 have no message element, so consecutive parts are grouped by role. */
function groupPartsIntoRows(body: Element): FoundRow[] {
  const groups: [Element, ...Element[]][] = [];
  for (const part of findOutermost(body, isPartElement)) {
    const last = groups.at(-1)?.at(-1);
    const continues = last && isUserPart(last) === isUserPart(part) && !hasClass(last, ...QUESTION, ...ANSWER);
    if (continues) groups.at(-1)?.push(part);
    else groups.push([part]);
  }
  // Trailing files without a question are unsent uploads in the input box.
  if (groups.at(-1)?.every((part) => hasClass(part, FILE_NAME))) groups.pop();
  return groups.map((group) => toRow(group[0], group));
}

/** Returns the messages in `body`. The sidebar is not read. */
export function extractRows(body: Element): FoundRow[] {
  const messages = findByClass(body, MESSAGE);
  return messages.length > 0 ? messages.map(parseMessageElement) : groupPartsIntoRows(body);
}
