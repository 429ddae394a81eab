import { join } from "node:path";
import { createTempDirectory, runCli, writeTempFile } from "./cli.ts";

/** Returns the path of an archive that does not exist yet, and functions that run the CLI on it. */
export function createTestArchive() {
  const directory = join(createTempDirectory(), "archive");
  const run = (args, env = {}) => runCli(args, { env: { DSWEB_ARCHIVE: directory, ...env } });
  const importFile = (path, flags = [], env = {}) => run(["export", "--all", "--json", "--from", path, ...flags], env);
  return {
    directory,
    run,
    importFile,
    import: (content, flags, env) => importFile(writeTempFile("input", content), flags, env),
  };
}
