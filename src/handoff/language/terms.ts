// Intl.Segmenter would find Chinese words, but is slower than the rest of the packer. Character pairs work as well.
import { PARTICLES, STOP_WORDS } from "./words.ts";

/** A word, a name, a number or a pair of Chinese characters, with the range of messages that use it. */
export interface Term {
  /** A `name` has digits, inner capitals or dots, as versions and identifiers do. */
  kind: "stop" | "word" | "pair" | "name";
  /** Message indexes, or -1 while no message has used the term. */
  firstMessage: number;
  lastMessage: number;
  /** The last `extractTerms` call that returned it. Comparing this deduplicates faster than a Set. */
  lastTextIndex: number;
}

const RUN = /[\u3040-\ud7af]+|[a-zA-Z\d\u00c0-\u1fff]+(?:[._/-][a-zA-Z\d]+){0,20}/g;
const FIRST_IDEOGRAPH = 0x3040;
const NAME_LIKE = /.[A-Z._/]|\d/;
const STEM_LETTERS = 6;

const createTerm = (kind: Term["kind"]): Term => ({
  kind,
  firstMessage: -1,
  lastMessage: -1,
  lastTextIndex: -1,
});

/** Interns the terms of one pack, so that they can be compared by identity. */
export class Vocabulary {
  /** Words are keyed by spelling and by stem, and pairs by a number that combines both code units. */
  readonly #words = new Map(STOP_WORDS.split(" ").map((word) => [word, createTerm("stop")]));
  readonly #pairs = new Map<number, Term>();
  #textCount = 0;

  /** Returns the distinct terms of `text`, and records their use in `messageIndex`, which must not decrease between calls. */
  extractTerms(text: string, messageIndex?: number): Term[] {
    const terms: Term[] = [];
    const textIndex = this.#textCount++;
    const addTerm = (term: Term): void => {
      if (term.kind === "stop" || term.lastTextIndex === textIndex) return;
      term.lastTextIndex = textIndex;
      terms.push(term);
      if (messageIndex === undefined) return;
      if (term.firstMessage < 0) term.firstMessage = messageIndex;
      term.lastMessage = messageIndex;
    };
    for (const run of text.match(RUN) ?? []) {
      if (run.charCodeAt(0) < FIRST_IDEOGRAPH) addTerm(this.#words.get(run) ?? this.#addWord(run));
      else for (let offset = 1; offset < run.length; offset++) addTerm(this.#getPairTerm(run, offset));
    }
    return terms;
  }

  #getPairTerm(run: string, end: number): Term {
    const key = (run.charCodeAt(end - 1) << 15) ^ run.charCodeAt(end);
    let term = this.#pairs.get(key);
    if (!term) {
      term = createTerm(
        PARTICLES.includes(run.charAt(end - 1)) || PARTICLES.includes(run.charAt(end)) ? "stop" : "pair",
      );
      this.#pairs.set(key, term);
    }
    return term;
  }

  #addWord(word: string): Term {
    const lower = word.toLowerCase();
    const isName = word.length > 1 && NAME_LIKE.test(word);
    const key = isName || this.#words.has(lower) ? lower : lower.replace(/s$/, "").slice(0, STEM_LETTERS);
    const term = this.#words.get(key) ?? createTerm(isName ? "name" : /^\D\D?$/.test(word) ? "stop" : "word");
    this.#words.set(key, term).set(word, term);
    return term;
  }
}
