// Since 2026 the page mounts only the rows near the viewport, and does not say how many there are.
import { findByClass, findOutermost, hasClass } from "./dom.ts";
import type { FoundRow } from "./rows.ts";

const ROW_KEY = "data-virtual-list-item-key";
const REPLY_ROW = "_4f9bf79";
/** Only the chat's last reply has this class, which keeps its buttons visible. */
const LAST_REPLY_ROW = "d7dc56a8";
const VERSION_COUNTER = /^\s*\d+\s*\/\s*\d+\s*$/;
/** Upper bounds for the height that each row, line and character adds, even on a phone. */
const MAX_PIXELS = { row: 1000, line: 60, character: 2 };

function findAncestor(start: Element, predicate: (element: Element) => boolean): Element | undefined {
  let element: Element | null = start;
  while (element && !predicate(element)) element = element.parentElement;
  return element ?? undefined;
}

const findAncestorByClass = ({ element }: FoundRow, name: string): Element | undefined =>
  findAncestor(element, (candidate) => hasClass(candidate, name));

const getStylePixels = (element: Element | undefined, property: RegExp): number =>
  Number(property.exec(element?.getAttribute("style") ?? "")?.[1] ?? 0);

export function isStartMissing(first: FoundRow): boolean {
  const visibleRows = findAncestorByClass(first, "ds-virtual-list-visible-items");
  if (first.role !== "user" || getStylePixels(visibleRows, /(?:translateY\(|transform-y:)\s*([\d.]+)/) > 0) return true;
  // The key is the message id. A first question has an id above 1 only if it was edited, and then shows "2 / 2".
  const row = findAncestor(first.element, (element) => element.hasAttribute(ROW_KEY));
  if (!row || Math.abs(Number(row.getAttribute(ROW_KEY))) <= 1) return false;
  const isCounter = (element: Element): boolean =>
    !element.firstElementChild && VERSION_COUNTER.test(element.textContent ?? "");
  return findOutermost(row, isCounter).length === 0;
}

function estimateMaxHeight(rows: FoundRow[]): number {
  const text = rows.flatMap(({ pieces }) => pieces.map((piece) => piece.text)).join("\n");
  const lines = text.split("\n").length;
  return rows.length * MAX_PIXELS.row + lines * MAX_PIXELS.line + text.length * MAX_PIXELS.character;
}

export function isEndMissing(rows: FoundRow[], last: FoundRow, body: Element): boolean {
  const visibleRows = findAncestorByClass(last, "ds-virtual-list-visible-items");
  if (!visibleRows) return false;
  if (last.role === "user") return true;
  const reply = findAncestorByClass(last, REPLY_ROW);
  if (reply) return !hasClass(reply, LAST_REPLY_ROW);
  if (isStartMissing(rows[0] ?? last)) return false;

  // If the hashed classes are absent, the rows are compared with the list's height and the outline's question count.
  const listHeight = getStylePixels(
    findAncestorByClass(last, "ds-virtual-list-items"),
    /(?<![\w-])(?:min-)?height:\s*([\d.]+)px/,
  );
  const outline = findOutermost(body, (element) => element.getAttribute("style")?.includes("--scroll-nav") ?? false);
  const [outlineList] = outline.flatMap((panel) => findByClass(panel, "ds-virtual-list-visible-items"));
  const questionCount = rows.filter(({ role }) => role === "user").length;
  return listHeight > estimateMaxHeight(rows) || (outlineList?.childElementCount ?? 0) > questionCount;
}
