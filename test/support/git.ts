import { execFileSync } from "node:child_process";
import { devNull } from "node:os";

const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];

export const runGit = (cwd, ...args) =>
  execFileSync("git", [...IDENTITY, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" });

export function commitAll(directory) {
  runGit(directory, "init");
  runGit(directory, "add", "--all");
  runGit(directory, "commit", "--allow-empty", "--message", "Archive");
}

/** Commits `source` and clones it to `target`. With `crlf`, text files are checked out with CRLF line ends. */
export function cloneRepository(source, target, { crlf = false } = {}) {
  commitAll(source);
  runGit(source, "clone", "--config", `core.autocrlf=${crlf}`, source, target);
}
