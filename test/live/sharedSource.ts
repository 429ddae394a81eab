import { afterAll, beforeAll, vi } from "vitest";
import { formatEnglish } from "../../src/i18n/english.ts";
import { describeError } from "../../src/shared/errors.ts";
import { openLiveSource } from "../../src/sources/liveSource.ts";

// `packageRoot` is resolved relative to dist/, so it is wrong when a source file is imported directly.
vi.mock("../../src/shared/paths.ts", async (importOriginal) => ({
  ...(await importOriginal()),
  packageRoot: `${process.cwd()}/`,
}));

/**
 * Opens one live source of `site` for the enclosing `describe`, so that its tests share one browser. Returns a
 * function that calls `read(source)` and resolves to the `kind` and English `text` of the error that it throws.
 */
export function createFailureCapturer(site, env) {
  let source;
  beforeAll(async () => {
    for (const [name, value] of Object.entries({ ...env, DSWEB_DELAY_MS: "0" })) vi.stubEnv(name, value);
    source = await openLiveSource({ site }, { info() {}, debug() {} });
  });
  afterAll(async () => {
    await source.close();
    vi.unstubAllEnvs();
  });
  return (read) =>
    read(source).then(
      () => undefined,
      (error) => ({ kind: error.kind, text: formatEnglish(describeError(error)) }),
    );
}
