import { archive } from "./en/archive.ts";
import { browser } from "./en/browser.ts";
import { cli } from "./en/cli.ts";
import { common } from "./en/common.ts";
import { dsh } from "./en/dsh.ts";
import { files } from "./en/files.ts";
import { handoff } from "./en/handoff.ts";
import { help } from "./en/help.ts";
import { live } from "./en/live.ts";
import { search } from "./en/search.ts";

/** The English messages by code. Archives store codes, so a stored code must keep its name and parameters. */
export const en = {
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
