// The only list of sites. A site's client is imported lazily, so that offline commands do not load it.

import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";
import { DEFAULT_SITE } from "../shared/profile.ts";
import { chatgptParser } from "./chatgpt/parser.ts";
import { claudeParser } from "./claude/parser.ts";
import type { LiveSite, SiteClient } from "./client/siteClient.ts";
import { deepseekParser } from "./deepseek/parser.ts";
import { openWebUiParser } from "./openwebui/parser.ts";
import { qwenParser } from "./qwen/parser.ts";
import type { SiteIdentity, SiteParser } from "./siteParser.ts";
import { transcriptParser } from "./transcript.ts";

interface SiteDefinition extends SiteIdentity {
  /** The site's label in a pack's header, if that differs from `displayName`. */
  packLabel?: string;
  parser: SiteParser;
}

/** A site that can be read live. It also has a block in `readonly.guard.json`. */
interface LiveSiteDefinition extends SiteDefinition, Pick<LiveSite, "needsUnautomatedLogin"> {
  /** The hosts of its chat and share URLs. */
  hosts: string[];
  loadClient(): Promise<{ client: SiteClient }>;
}

/** A chat's JSON is offered to the parsers in this order. Open WebUI accepts Qwen's chats too, so it comes after Qwen. */
export const SITES: (SiteDefinition | LiveSiteDefinition)[] = [
  { id: "transcript", displayName: "transcript", parser: transcriptParser },
  {
    id: "deepseek",
    displayName: "DeepSeek",
    hosts: ["chat.deepseek.com"],
    needsUnautomatedLogin: false,
    parser: deepseekParser,
    loadClient: () => import("./deepseek/client.ts"),
  },
  {
    id: "claude",
    displayName: "Claude",
    hosts: ["claude.ai"],
    needsUnautomatedLogin: true,
    parser: claudeParser,
    loadClient: () => import("./claude/client.ts"),
  },
  {
    id: "chatgpt",
    displayName: "ChatGPT",
    hosts: ["chatgpt.com", "chat.openai.com"],
    needsUnautomatedLogin: true,
    parser: chatgptParser,
    loadClient: () => import("./chatgpt/client.ts"),
  },
  { id: "qwen", displayName: "Qwen", parser: qwenParser },
  {
    id: "openwebui",
    displayName: "Open WebUI",
    packLabel: "openwebui",
    parser: openWebUiParser,
  },
];

export const LIVE_SITES = SITES.filter((site) => "loadClient" in site);
export const SITE_PARSERS = SITES.map(({ parser }) => parser);

export const findSite = (siteId: string): SiteDefinition | undefined => SITES.find(({ id }) => id === siteId);

/** Returns the id of the live site that serves `hostname`. */
export function findSiteByHost(hostname: string): string | undefined {
  const host = hostname.toLowerCase().replace(/^www\./, "");
  return LIVE_SITES.find(({ hosts }) => hosts.includes(host))?.id;
}

/** Throws a usage error unless `siteId`, in any letter case, names a live site. */
export async function loadLiveSite(siteId = DEFAULT_SITE): Promise<LiveSite> {
  const site = LIVE_SITES.find(({ id }) => id === siteId.toLowerCase());
  if (site) return { ...site, ...(await site.loadClient()).client };
  const siteIds = LIVE_SITES.map(({ id }) => id).join(", ");
  throw new DswebError("usage", msg("live.noSuchSite", siteId), msg("live.chooseSite", siteIds));
}
