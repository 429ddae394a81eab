// Text is cut and reshaped on its way out, which can part a secret from the label that gives it away.
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid } from "../support/deepseek.ts";
import { readCredentialSamples } from "./forms.ts";

const forms = readCredentialSamples("credentials.txt");
/** Those secrets that are not also ordinary text of some form. */
const surroundingTexts = forms.map(({ text, secrets }) =>
  secrets.reduce((rest, secret) => rest.replace(secret, ""), text),
);
const secrets = [...new Set(forms.flatMap((form) => form.secrets))].filter(
  (secret) => secret.length >= 8 && !surroundingTexts.some((text) => text.includes(secret)),
);
const findLeakedSecrets = ({ stdout, stderr }) => secrets.filter((secret) => (stdout + stderr).includes(secret));

const rounds = forms.flatMap(({ text }) => [text, `${text}\n\nmarker`]);
const chat = createHistory(createBranch(rounds), { id: createUuid(1), title: `Deploy ${forms[0].text}` });
const from = ["--from", writeTempFile("chat.json", chat)];

test.each([
  ["a pack with a goal", ["handoff", "--goal", forms[1].text]],
  ["a pack of short lines", ["handoff", "--keep", "0", "--line-chars", "60"]],
  ["a full pack", ["handoff", "--full"]],
  ["a transcript", ["show"]],
  ["a search whose snippets start after the labels", ["search", "marker", "--in", createUuid(1)]],
])("%s shows no secret of the list", async (_, args) => {
  const result = await runCli([...args, ...from]);
  expect([result.code, findLeakedSecrets(result)]).toEqual([0, []]);
  expect(result.stdout).toContain("[REDACTED]");
});

test("as titles, the forms show no secret in a search or in the names of notes", async () => {
  const archive = createTestArchive();
  const titles = forms.map(({ text }) => text).filter((text) => !/[\n\t]/.test(text));
  await archive.import(
    titles.map((title, n) => createHistory(createBranch(["q", "marker"]), { id: createUuid(n), title })),
  );
  const result = await archive.run(["search", "marker", "--count", "999"]);
  expect(result.stdout.match(/\.md$/gm)).toHaveLength(titles.length);
  expect(findLeakedSecrets(result)).toEqual([]);
});

const PASSWORD = "Hw6tq3Zm8rLc2xP9";
const OPENING = `Why does it time out? postgresql://report_user:${PASSWORD}@db.internal/app`;
const storedTranscript = {
  dsweb_transcript: 1,
  id: "stored",
  title: OPENING.slice(0, 60),
  turns: [
    { role: "user", parts: [{ type: "text", text: OPENING }] },
    { role: "assistant", parts: [{ type: "text", text: "marker" }] },
  ],
};

test.each([
  [
    "no title",
    [
      { role: "user", content: OPENING },
      { role: "assistant", content: "marker" },
    ],
  ],
  ["a truncated title in its raw copy", storedTranscript],
  [
    "a title that the site truncated",
    createHistory(createBranch([OPENING, "marker"]), { title: `${OPENING.slice(0, 58)}...` }),
  ],
])("a chat with %s shows no part of a secret in a pack or a file name", async (_, content) => {
  const path = writeTempFile("chat.json", content);
  const archive = createTestArchive();
  await archive.importFile(path);
  const results = await Promise.all([runCli(["handoff", "--from", path]), archive.run(["search", "marker"])]);
  for (const { stdout } of results) {
    expect(stdout).toContain("report_user:[REDACTED]");
    expect(stdout).not.toContain(PASSWORD.slice(0, 4));
  }
});

test("a pack states how many values were masked, if any were", async () => {
  const runHandoff = async (question) =>
    (
      await runCli([
        "handoff",
        "--json",
        "--from",
        writeTempFile("chat.json", createHistory(createBranch([question, "Yes."]))),
      ])
    ).json();
  const [masked, unchanged] = await Promise.all([runHandoff(`${OPENING}\nDB_PASS=lijiaming`), runHandoff("Ready?")]);
  expect(masked.pack).toContain("\n[dsweb] Masked as [REDACTED] before shortening: 2 likely secrets.\n");
  expect([masked.secretsMasked, unchanged.secretsMasked]).toEqual([2, 0]);
  expect(unchanged.pack).not.toContain("Masked");
});
