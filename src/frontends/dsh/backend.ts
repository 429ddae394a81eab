import { z } from "zod";
import { listSignedInSites } from "../../browser/profile.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { DswebError } from "../../shared/errors.ts";
import { LIVE_SITES } from "../../sites/registry.ts";
import { getLiveSite } from "../../sources/openSource.ts";
import { type AgentCall, AgentSession } from "../agent/session.ts";
import { formatToolError } from "../agent/toolErrors.ts";
import { ToolRunner } from "../agent/toolRunner.ts";
import { buildAgentHandoff } from "../agent/tools.ts";
import { ChatPager } from "./chatPager.ts";
import { loadPanelTranslator, toPanelFailure } from "./panelMessages.ts";
import type { Reply, Route, RouteResults, Sites } from "./protocol.ts";
import { parseToolCall, TOOL_NAMES } from "./tool.ts";

export interface Backend {
  callTool(args: unknown, signal?: AbortSignal): Promise<string>;
  handleRequest(route: Route, query: URLSearchParams, signal: AbortSignal): Promise<Reply<unknown>>;
  close(): Promise<void>;
}

interface PanelRequest {
  call: AgentCall;
  query: Record<string, string | undefined>;
  /** Translates `text` to the panel's language, and masks its secrets. */
  formatMessage(text: Msg): string;
}

const SIGN_IN_HINT =
  'Or the user can open "Web export" in the sidebar, choose the site, and press its "Log in" button.';
const Settings = z
  .strictObject({
    from: z.string(),
    demo: z.boolean(),
    attach: z.string(),
    profile: z.string(),
    site: z.string().toLowerCase(),
  })
  .partial();

function parsePluginSettings(config: unknown): z.infer<typeof Settings> {
  const settings = Settings.safeParse(config ?? {});
  if (settings.success) return settings.data;
  const invalidKeys = settings.error.issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys : [issue.path.join(".") || "config"],
  );
  throw new DswebError("usage", msg("dsh.badSettings", invalidKeys.join(", ")));
}

/** `first` is the configured site if there is one, else the first signed-in site, else the default site. */
function listAvailableSites({ isLive, options }: AgentSession, canLogIn: boolean): Sites {
  if (!isLive) return { choices: [], canLogIn };
  const signedIn = canLogIn ? listSignedInSites(options.profile) : [];
  const choices = LIVE_SITES.map(({ id, displayName, needsUnautomatedLogin }) => ({
    name: id,
    title: displayName,
    needsLogin: canLogIn && !signedIn.includes(id),
    plainLoginOnly: needsUnautomatedLogin,
  }));
  const configuredSite = options.site || process.env.DSWEB_SITE;
  return { choices, first: (!configuredSite && signedIn[0]) || getLiveSite(options), canLogIn };
}

export function createBackend(config: unknown): Backend {
  const session = new AgentSession(parsePluginSettings(config), { info() {}, debug() {} });
  // An attached browser has the user's own logins, and a file needs none.
  const canLogIn = session.isLive && !session.options.attach && !process.env.DSWEB_ATTACH;
  const names = { ...TOOL_NAMES, signIn: canLogIn ? SIGN_IN_HINT : undefined };
  const toolRunner = new ToolRunner(session, names);
  const pager = new ChatPager(session);
  let finishLogin: AbortController | undefined;

  const routes: { [R in Route]: (request: PanelRequest) => Promise<RouteResults[R]> } = {
    sites: async () => listAvailableSites(session, canLogIn),
    async list({ call, query: { site, after, have }, formatMessage }) {
      const { error, ...page } = await pager.readPage(call, { site, after, have: Number(have) || 0 });
      return error ? { ...page, failure: toPanelFailure(error, formatMessage) } : page;
    },
    pack: ({ call, query: { site, chat, size } }) =>
      buildAgentHandoff({ site, chat, short: size === "short", full: size === "full" }, { session, call, names }),
    async waiting({ formatMessage }) {
      const wait = session.currentWait;
      if (!wait) return null;
      return { reason: formatMessage(wait.reason), secondsLeft: Math.ceil((wait.until - Date.now()) / 1000) };
    },
    async login({ call, query: { site, plain } }) {
      if (!canLogIn) throw new DswebError("usage", msg("dsh.noOwnLogin"));
      finishLogin = new AbortController();
      await session.logIn(call, { ...(site && { site }), plain: plain !== undefined, finish: finishLogin.signal });
      return true;
    },
    async "login-done"() {
      finishLogin?.abort();
      return true;
    },
  };

  return {
    async callTool(input, signal) {
      try {
        const { id, args } = parseToolCall(input);
        return toolRunner.run(id, args, signal);
      } catch (error) {
        // DSH shows the model an error's `message`, which in a DswebError is only a code.
        throw new Error(formatToolError(error, TOOL_NAMES));
      }
    },
    async handleRequest(route, query, signal) {
      const translate = await loadPanelTranslator(query);
      const formatMessage = (text: Msg): string => maskSecrets(translate(text)).text;
      const formatUnique = (messages: Msg[]): string[] => [...new Set(messages.map(formatMessage))];
      const call = session.createCall(signal);
      try {
        const value = await routes[route]({ call, query: Object.fromEntries(query), formatMessage });
        return { value, gaps: formatUnique(call.incompleteReasons), notes: formatUnique(call.infoMessages) };
      } catch (error) {
        return { failure: toPanelFailure(error, formatMessage) };
      }
    },
    close: () => session.close(),
  };
}
