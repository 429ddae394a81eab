// A site, a user and an archive in one process, so that hundreds of random histories run in seconds.
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { getArchiveLayout } from "../../src/archive/layout.ts";
import { FORMATS } from "../../src/archive/settings.ts";
import { listSnapshotNames, readArchivedChat } from "../../src/archive/store/snapshotFiles.ts";
import { createVerbatimMsg } from "../../src/i18n/msg.ts";
import { compareNewestFirst } from "../../src/model/chat.ts";
import { exportChats } from "../../src/operations/export/exportChats.ts";
import { searchChats } from "../../src/operations/searchChats.ts";
import { DswebError } from "../../src/shared/errors.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { openArchiveSource } from "../../src/sources/archiveSource.ts";
import { FileSource } from "../../src/sources/fileSource.ts";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";
import {
  createHistory,
  createMessage,
  createUuid,
  T0,
  toMappingExport,
  toVersion3Export,
} from "../support/deepseek.ts";
import { readChatFiles } from "../support/files.ts";
import { cloneRepository } from "../support/git.ts";

/** More than the number of newest chats that every sync reads. */
export const CHAT_COUNT = 5;
const IN_2100 = 4_102_444_800;
const reporter = { info() {}, incomplete() {}, debug() {} };

/** Each text that the simulated site or user writes is a unique token of this form. */
export const findTokens = (text) => text.match(/\bz[a-z]{6}\d+\b/g) ?? [];

export class Simulation {
  directory = join(createTempDirectory(), "archive");
  chats = [];
  /** Each chat's earlier states, which a lagging server may still give. */
  earlier = Array.from({ length: CHAT_COUNT }, () => []);
  exports = [];
  /** The indexes of the chats whose answer the site withdrew, or whose file the user changed. */
  withdrawn = new Set();
  edited = new Set();
  moved = new Set();
  deleted = new Set();
  /** The tokens that the last export received. */
  delivered = new Set();
  #clock = T0;
  #count = 0;
  #backup;

  constructor() {
    for (let n = 0; n < CHAT_COUNT; n++) {
      this.chats.push(createHistory([], { id: createUuid(n), title: `Chat ${n}` }));
      this.ask(n);
    }
    this.earlier = this.earlier.map(() => []);
  }

  #createToken() {
    const letters = (Math.imul(++this.#count, 0x9e3779b1) >>> 0).toString(26).padStart(7, "0").slice(1);
    return `z${letters.replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}${this.#count}`;
  }

  #changeChat(n, edit, { keepsTime = false } = {}) {
    this.earlier[n].push(structuredClone(this.chats[n]));
    const { chat_session: session, chat_messages: messages } = this.chats[n];
    this.#clock += 60;
    if (!keepsTime) session.updated_at = this.#clock;
    const addMessage = (parent, role) => {
      messages.push(createMessage(messages.length + 1, parent, role, this.#createToken()));
      session.current_message_id = messages.length;
    };
    edit(session, messages, addMessage);
  }

  ask(n, options = {}) {
    const addRound = (session, _messages, addMessage) => {
      addMessage(session.current_message_id, "USER");
      addMessage(session.current_message_id, "ASSISTANT");
    };
    this.#changeChat(n, addRound, options);
  }

  regenerate(n) {
    this.#changeChat(n, (_session, messages, addMessage) => addMessage(messages.at(-1).parent_id, "ASSISTANT"));
  }

  rename(n, keepsTime) {
    this.#changeChat(n, (session) => Object.assign(session, { title: `Chat ${n} take ${this.#clock - T0}` }), {
      keepsTime,
    });
  }

  pin(n) {
    this.#changeChat(n, (session) => Object.assign(session, { pinned: !session.pinned }), { keepsTime: true });
  }

  misdate(n) {
    this.#changeChat(n, (session) => Object.assign(session, { updated_at: IN_2100 + this.#clock - T0 }));
  }

  withdraw(n, [type, status]) {
    this.withdrawn.add(n);
    this.#changeChat(n, (_session, messages) =>
      Object.assign(messages.at(-1), { status, fragments: [{ type, content: "Not that." }] }),
    );
  }

  makeExport(form) {
    const convert = { mapping: toMappingExport, version3: toVersion3Export, answers: (chat) => chat }[form];
    this.exports.push(writeTempFile("export.json", this.chats.map(convert)));
  }

  async importExport(exportIndex, format = undefined) {
    const path = this.exports[exportIndex % this.exports.length];
    if (!path) return;
    await this.#runExport(new FileSource(path), this.directory, format);
    for (const token of findTokens(readFileSync(path, "utf8"))) this.delivered.add(token);
  }

  #simulateRead(n, fault) {
    if (fault === "error") throw new DswebError("bad-answer", createVerbatimMsg("HTTP 500"));
    if (fault === "signed out") throw new DswebError("sign-in", createVerbatimMsg("Signed out"));
    const json = structuredClone(this.chats[n]);
    if (fault === "empty") return createHistory([], { ...json.chat_session, current_message_id: null });
    if (fault === "writing") Object.assign(json.chat_messages.at(-1), { status: "WIP", fragments: [] });
    const older = this.earlier[n].findLast((state) => state.chat_session.updated_at < json.chat_session.updated_at);
    return fault === "lagging" && older ? structuredClone(older) : json;
  }

  /** `faults` has an injected fault, or undefined, for each chat index. */
  sync(faults = [], directory = this.directory, format = undefined) {
    const rows = this.chats.map((chat) => parseSnapshot(chat).chat).sort(compareNewestFirst);
    const downloadChat = async (id) => {
      const n = this.chats.findIndex((chat) => chat.chat_session.id === id);
      const json = this.#simulateRead(n, faults[n]);
      if (directory === this.directory) for (const token of findTokens(JSON.stringify(json))) this.delivered.add(token);
      return { json, snapshot: parseSnapshot(json) };
    };
    const site = {
      kind: "live",
      site: "deepseek",
      limitRequests() {},
      fetchAccount: async () => ({ id: "me", label: "me" }),
      download: downloadChat,
      async *list() {
        yield { chats: faults.includes("no list") ? [] : rows, completeAfter: -Infinity, gaps: [] };
      },
    };
    return this.#runExport(site, directory, format);
  }

  async #runExport(source, directory, format) {
    const request = { directory, chats: undefined, period: {}, options: { format }, onProgress() {} };
    const { result, stoppedBy } = await exportChats({ source, reporter }, request);
    if (stoppedBy && stoppedBy.kind !== "sign-in") throw stoppedBy;
    return result;
  }

  /** Returns `[path, text]` for each Markdown file of the chat with index `n`. */
  readChatFiles(n, directory = this.directory) {
    return existsSync(directory)
      ? Object.entries(readChatFiles(directory)).filter(([, text]) => text.includes(createUuid(n)))
      : [];
  }

  changeChatFile(n, action) {
    const [name, text] = this.readChatFiles(n)[0] ?? [];
    if (!name) return;
    const path = join(this.directory, name);
    if (action === "tag")
      writeFileSync(path, text.replace(/^site:/m, `my_${this.#count}: ${this.#createToken()}\nsite:`));
    if (action === "line ends") writeFileSync(path, text.replace(/\r?\n/g, "\r\n"));
    if (action === "conflict") writeFileSync(path.replace(/\.md$/, ".sync-conflict-20270101-1.md"), text);
    if (action === "edit") appendFileSync(path, `\n${this.#createToken()}\n`);
    if (action === "delete") rmSync(path);
    if (action === "move") {
      mkdirSync(join(this.directory, "mine"), { recursive: true });
      renameSync(path, join(this.directory, "mine", basename(name)));
    }
    ({ edit: this.edited, delete: this.deleted, move: this.moved })[action]?.add(n);
  }

  backUp() {
    if (!existsSync(this.directory)) return;
    this.#backup = createTempDirectory();
    cpSync(this.directory, this.#backup, { recursive: true });
  }

  restore(restoreKind) {
    const stateDirectory = join(this.directory, ".dsweb");
    if (restoreKind === "no manifest") rmSync(join(stateDirectory, "manifest.json"), { force: true });
    if (restoreKind === "no state directory") rmSync(stateDirectory, { recursive: true, force: true });
    if (!this.#backup) return;
    if (restoreKind === "notes")
      cpSync(this.#backup, this.directory, { recursive: true, filter: (path) => !path.endsWith(".dsweb") });
    if (restoreKind === "state directory" && existsSync(join(this.#backup, ".dsweb"))) {
      rmSync(stateDirectory, { recursive: true, force: true });
      cpSync(join(this.#backup, ".dsweb"), stateDirectory, { recursive: true });
    }
  }

  /** Continues in a git clone of the archive, which has no `.dsweb/`. */
  clone(crlf) {
    if (!existsSync(this.directory)) return;
    const target = join(createTempDirectory(), "archive");
    cloneRepository(this.directory, target, { crlf });
    rmSync(join(target, ".git"), { recursive: true });
    this.directory = target;
  }

  /** The ids of the chats that have a note, conflict copies aside, and of those that `list` and `search` give. */
  async collectIds() {
    const notes = FORMATS.flatMap((format) => Object.entries(readChatFiles(this.directory, format)));
    const hasNote = (id) => notes.some(([path, text]) => !path.includes("conflict") && text.includes(id));
    const { value: listing } = await openArchiveSource(this.directory).list().next();
    const { hits } = await searchChats({ words: "Chat" }, { from: this.directory }, reporter);
    return {
      withNote: this.chats.map((chat) => chat.chat_session.id).filter(hasNote),
      listed: listing.chats.map(({ id }) => id),
      found: hits.map(({ id }) => id),
    };
  }

  /** Returns the tokens in the archive's chat files and merged snapshots. */
  async collectTokens() {
    if (!existsSync(this.directory)) return new Set();
    const texts = FORMATS.flatMap((format) => Object.values(readChatFiles(this.directory, format)));
    const layout = getArchiveLayout(this.directory);
    for (const [key, copies] of listSnapshotNames(layout))
      texts.push(JSON.stringify(readArchivedChat(layout, { key, copies })));
    return new Set(texts.flatMap(findTokens));
  }
}

const chat = fc.nat(CHAT_COUNT - 1);
const oneOf = fc.constantFrom;
const defineStep = (weight, name, ...values) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...values) });
const fault = oneOf(undefined, undefined, undefined, "lagging", "lagging", "empty", "writing", "writing", "error");
const refusal = oneOf(
  ["RESPONSE", "FINISHED"],
  ["RESPONSE", "CONTENT_FILTER"],
  ["TEMPLATE_RESPONSE", "CONTENT_FILTER"],
);

const STEPS = [
  defineStep(4, "ask", chat),
  defineStep(2, "regenerate", chat),
  defineStep(2, "rename", chat, fc.boolean()),
  defineStep(1, "pin", chat),
  defineStep(1, "misdate", chat),
  defineStep(2, "withdraw", chat, refusal),
  defineStep(2, "makeExport", oneOf("mapping", "version3", "answers")),
  defineStep(3, "importExport", fc.nat(3)),
  defineStep(3, "sync"),
  defineStep(3, "sync", fc.array(fault, { minLength: CHAT_COUNT, maxLength: CHAT_COUNT })),
  defineStep(1, "sync", oneOf(["no list"], [undefined, "signed out"])),
  defineStep(4, "changeChatFile", chat, oneOf("tag", "line ends", "conflict", "edit", "move", "delete")),
  defineStep(2, "backUp"),
  defineStep(3, "restore", oneOf("notes", "state directory", "no manifest", "no state directory")),
  defineStep(2, "clone", fc.boolean()),
];
const FORMAT_STEPS = [
  defineStep(3, "importExport", fc.nat(3), oneOf(...FORMATS)),
  defineStep(3, "sync", oneOf([], Array(CHAT_COUNT).fill("lagging")), fc.constant(undefined), oneOf(...FORMATS)),
];

/** Lists of `[method, ...arguments]` of a `Simulation`. */
const createHistories = (steps) => fc.array(fc.oneof(...steps), { minLength: 1, maxLength: 40, size: "max" });
export const histories = createHistories(STEPS);
export const historiesWithFormats = createHistories([...STEPS, ...FORMAT_STEPS]);
