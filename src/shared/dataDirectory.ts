import { resolve } from "node:path";
import envPaths from "env-paths";
import { expandHome } from "./paths.ts";

/**
 * Returns the directory for browser profiles and dsweb's state: `DSWEB_HOME`, or else the platform's data directory.
 */
export const getDataDirectory = (): string =>
  resolve(expandHome(process.env.DSWEB_HOME || envPaths("dsweb", { suffix: "" }).data));
