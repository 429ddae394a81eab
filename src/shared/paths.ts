import { homedir } from "node:os";
import { fileURLToPath } from "node:url";

/** The path argument that means standard input. */
export const STDIN = "-";

/** The package directory, with a trailing separator. Every built file that reads this is directly in dist/. */
export const packageRoot: string = fileURLToPath(new URL("..", import.meta.url));

/** Expands a leading `~` in `path`, which Windows shells and an agent's JSON settings leave unexpanded. */
export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, homedir);
