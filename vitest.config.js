import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** `npm run test:unit`: the parsers, the packer and other tests that need no browser and start few processes. */
const UNIT_TESTS = [
  "test/{agent,code,docs,guard,markdown,sites}/*.test.ts",
  "test/archive/syncing.test.ts",
  "test/browser/platforms.test.ts",
  "test/cli/parsers.test.ts",
  "test/handoff/!(command|picker).test.ts",
  "test/import/!(exports|identity).test.ts",
  "test/live/{listWalkers,responseShape}.test.ts",
  "test/render/markdown.test.ts",
  "test/search/text.test.ts",
  "test/secrets/mask.test.ts",
];

const isSlow = ({ moduleId }) => /\/test\/(package|live|browser)\//.test(moduleId);

/** Starts the files that wait for npm or a browser first, so that none of them runs alone at the end. */
class SlowFirstSequencer extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "unit" ? UNIT_TESTS : ["test/**/*.test.ts"],
    // These need an installation of DeepSeek Harness: `npm run test:dsh`.
    exclude: ["test/dsh-real/**"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // More workers than cores, because a test is often idle while dsweb waits for a delay or a timeout.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    sequence: { sequencer: SlowFirstSequencer },
  },
}));
