import type { MessageTable } from "./msg.ts";
import { archive } from "./zh/archive.ts";
import { browser } from "./zh/browser.ts";
import { cli } from "./zh/cli.ts";
import { common } from "./zh/common.ts";
import { dsh } from "./zh/dsh.ts";
import { files } from "./zh/files.ts";
import { handoff } from "./zh/handoff.ts";
import { help } from "./zh/help.ts";
import { live } from "./zh/live.ts";
import { search } from "./zh/search.ts";

export const zh: MessageTable = {
  ...archive,
  ...browser,
  ...cli,
  ...common,
  ...dsh,
  ...files,
  ...handoff,
  ...help,
  ...live,
  ...search,
};
