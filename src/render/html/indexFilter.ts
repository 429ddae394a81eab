interface IndexedChat {
  row: HTMLLIElement;
  href: string;
  /** The normalized title and date. */
  heading: string;
  questions: string[];
  normalizedQuestions: string[];
  roundLinks?: HTMLElement;
}

/**
 * The index page's only script. It shows the chats whose title, date and questions contain every query term, in any case
 * and order, and links to the best-matching rounds. The search box stays hidden if scripts are disabled.
 * The page embeds this function's source, so it must not reference anything else in this module.
 */
export function installIndexFilter(): void {
  const MAX_ROUND_LINKS = 3;
  const BATCH_SIZE = 100;
  const input = document.querySelector("input") as HTMLInputElement;
  const output = document.querySelector("output") as HTMLOutputElement;
  const siteSelect = document.querySelector("select");
  const totalLabel = output.textContent;
  const normalizeText = (text: string): string => text.normalize("NFKC").toLowerCase();
  const questionLists: string[][] = JSON.parse(document.getElementById("questions")?.textContent ?? "");
  const chats = Array.from(document.querySelectorAll("li"), (row, index): IndexedChat => {
    const [link, questions = []] = [row.querySelector("a"), questionLists[index]];
    const heading = normalizeText(`${link?.textContent} ${row.querySelector("time")?.textContent}`);
    return { row, href: link?.href ?? "", heading, questions, normalizedQuestions: questions.map(normalizeText) };
  });
  let batchTimer: number | undefined;

  function createElement<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  /** Maps an offset in the normalized text to one in `text`, since normalizing may change the length. */
  function findOriginalOffset(text: string, normalizedOffset: number): number {
    let [low, high] = [0, text.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (normalizeText(text.slice(0, middle)).length < normalizedOffset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function createRoundLink(chat: IndexedChat, roundIndex: number, term: string): HTMLElement {
    const text = chat.questions[roundIndex] ?? "";
    const offset = chat.normalizedQuestions[roundIndex]?.indexOf(term) ?? 0;
    const [start, end] = [findOriginalOffset(text, offset), findOriginalOffset(text, offset + term.length)];
    const before = start > 30 ? `…${text.slice(start - 30, start)}` : text.slice(0, start);
    const after = text.slice(end, end + 60) + (end + 60 < text.length ? "…" : "");
    const label = createElement("b", `Round ${roundIndex + 1}`);
    const link = createElement("a", label, " ", before, createElement("mark", text.slice(start, end)), after);
    link.href = `${chat.href}#round-${roundIndex + 1}`;
    return link;
  }

  /** Links each of `pending` to the rounds that contain the most `terms`, in batches so that typing is never blocked. */
  function appendRoundLinks(pending: IndexedChat[], terms: string[]): void {
    for (const chat of pending.splice(0, BATCH_SIZE)) {
      const matches = chat.normalizedQuestions.map((text) => terms.filter((term) => text.includes(term)));
      const maxCount = matches.reduce((count, { length }) => Math.max(count, length), 1);
      const best = [...matches.entries()].filter(([, { length }]) => length === maxCount).slice(0, MAX_ROUND_LINKS);
      if (best.length === 0) continue;
      chat.roundLinks = createElement("div", ...best.map(([index, [term = ""]]) => createRoundLink(chat, index, term)));
      chat.roundLinks.className = "hits";
      chat.row.append(chat.roundLinks);
    }
    if (pending.length > 0) batchTimer = window.setTimeout(() => appendRoundLinks(pending, terms), 30);
  }

  function applyFilter(): void {
    const terms = normalizeText(input.value).split(/\s+/).filter(Boolean);
    const site = siteSelect?.value;
    for (const { row, heading, normalizedQuestions, roundLinks } of chats) {
      const hasTerm = (term: string): boolean =>
        heading.includes(term) || normalizedQuestions.some((text) => text.includes(term));
      roundLinks?.remove();
      row.toggleAttribute("hidden", !((!site || row.dataset.site === site) && terms.every(hasTerm)));
    }
    for (const month of document.querySelectorAll("section")) month.hidden = !month.querySelector("li:not([hidden])");
    const visible = chats.filter(({ row }) => !row.hidden);
    output.textContent = terms.length > 0 || site ? `${visible.length} of ${totalLabel}` : totalLabel;
    clearTimeout(batchTimer);
    if (terms.length > 0) appendRoundLinks(visible, terms);
  }

  input.parentElement?.removeAttribute("hidden");
  input.focus();
  for (const control of [input, siteSelect]) control?.addEventListener("input", applyFilter);
  addEventListener("pageshow", applyFilter);
}
