import { getArchiveLayout, getDefaultArchivePath, isArchive } from "../archive/layout.ts";
import { readSettings } from "../archive/settings.ts";
import { describeSync, hasLastSyncFailed } from "../archive/syncState.ts";
import { type Msg, msg } from "../i18n/msg.ts";
import { type Listing, listUnknownPartNames } from "../model/chat.ts";
import { DswebError, type ErrorKind, hasFailureReason } from "../shared/errors.ts";
import { SiteError } from "../sites/client/siteErrors.ts";
import { listUntil, type OperationContext } from "../sources/chooseChat.ts";
import type { LiveSource } from "../sources/liveSource.ts";
import { formatSourceFlags } from "../sources/openSource.ts";

/** One diagnostic result. It is safe to share: no field contains a title, chat text, id, token or account name. */
export interface Check {
  name: "self-check" | "browser" | "network" | "sign-in" | "list" | "read" | "archive";
  status: "ok" | "failed" | "skipped" | "note";
  detail: Msg;
  fix?: Msg;
  kind?: ErrorKind;
  /** The structure of the response that could not be parsed, as lines. */
  answer?: string[];
}

type CheckResult = Omit<Check, "name">;
type Step = [name: Check["name"], check: () => Promise<CheckResult>];

const SKIPPED: CheckResult = { status: "skipped", detail: msg("doctor.skipped") };
const createOkResult = (detail: Msg): CheckResult => ({ status: "ok", detail });

/** Removes the site's error text from a message and its nested messages, since that text may be private. */
function removeSiteText<Value>(value: Value | Msg): Value | Msg {
  if (typeof value !== "object") return value;
  const { code, values } = value as Msg;
  if (code === "live.refusedWithCode") return msg("doctor.refusedWithCode", String(values[0]));
  return { code, values: values.map(removeSiteText) };
}

function createConnectionSteps(source: LiveSource, signal?: AbortSignal): Step[] {
  return [
    ["browser", () => source.startBrowser(signal).then(createOkResult)],
    ["network", () => source.probe(signal).then(() => createOkResult(msg("doctor.siteAnswers")))],
    ["sign-in", () => source.fetchAccount(signal).then(() => createOkResult(msg("doctor.loginValid")))],
  ];
}

function createReadSteps(context: OperationContext, live: LiveSource | undefined, flags: string): Step[] {
  let listing: Listing | undefined;
  const checkList = async (): Promise<CheckResult> => {
    listing = await listUntil({ ...context, reporter: { ...context.reporter, incomplete() {} } }, () => true);
    // The reasons may quote the site, so only `dsweb list` shows them.
    if (listing.gaps.length > 0)
      throw new DswebError("bad-answer", msg("doctor.listIncomplete"), msg("doctor.askList", flags), {
        cause: listing.lastError,
      });
    return createOkResult(msg("doctor.listed", listing.chats.length));
  };
  const checkRead = async (): Promise<CheckResult> => {
    const [newest] = listing?.chats ?? [];
    if (!newest) return createOkResult(msg("doctor.noChat"));
    const chat = await context.source.read(newest.id, context.signal);
    if (listUnknownPartNames(chat).length === 0) return createOkResult(msg("doctor.read", chat.messages.length));
    const answer = await live?.describeResponse();
    return { status: "note", detail: msg("doctor.unknownContent"), fix: msg("doctor.pleaseReport"), answer };
  };
  return [
    ["list", checkList],
    ["read", checkRead],
  ];
}

async function checkArchive(profile: string | undefined, site: string | undefined): Promise<CheckResult> {
  const directory = getDefaultArchivePath(profile);
  const flags = formatSourceFlags({ profile, site });
  if (!isArchive(directory))
    return { status: "note", detail: msg("doctor.noArchive"), fix: msg("doctor.makeArchive", flags) };
  const settings = readSettings(getArchiveLayout(directory));
  const detail = removeSiteText(describeSync(settings, site));
  if (!hasLastSyncFailed(settings, site)) return createOkResult(detail);
  return { status: "note", detail, fix: msg("doctor.syncAgain", flags) };
}

async function runCheck(check: () => Promise<CheckResult>, live?: LiveSource): Promise<CheckResult> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof DswebError) || error.kind === "interrupted") throw error;
    const { kind, problem, fix } = error;
    const siteError = [error, error.cause].find((candidate) => candidate instanceof SiteError);
    const shouldShowResponse = siteError && !hasFailureReason(siteError, "signed-out", "login-expired");
    const answer = shouldShowResponse ? await live?.describeResponse(siteError) : undefined;
    return { status: "failed", detail: removeSiteText(problem), fix, kind, answer };
  }
}

/** Checks each step from the browser to a chat, in order. After a failure, the steps that depend on it are skipped. */
export async function* runDiagnostics(context: OperationContext, profile: string | undefined): AsyncGenerator<Check> {
  // The self-check has passed, or no command would run.
  yield { name: "self-check", ...createOkResult(msg("doctor.readOnly")) };
  const live = context.source.kind === "live" ? context.source : undefined;
  const flags = live ? formatSourceFlags({ profile, site: live.site }) : "";
  const connectionSteps = live ? createConnectionSteps(live, context.signal) : [];
  let failed = false;
  for (const [name, check] of [...connectionSteps, ...createReadSteps(context, live, flags)]) {
    const result: CheckResult = failed ? SKIPPED : await runCheck(check, live);
    failed ||= result.status === "failed";
    yield { name, ...result };
  }
  yield { name: "archive", ...(await runCheck(() => checkArchive(profile, live?.site))) };
}
