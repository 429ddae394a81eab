import { formatCount } from "../../shared/text.ts";

export const live = {
  // Failures at a site. The first value is always the site's display name.
  "live.signedOut": (site: string) => `You are not signed in to ${site}.`,
  "live.loginExpired": (site: string) => `Your ${site} login has expired.`,
  "live.challenge": (site: string) => `${site} shows a challenge that only you can pass.`,
  "live.blocked": (site: string, status: number) => `${site}'s firewall blocked the request (HTTP ${status}).`,
  "live.rateLimited": (site: string) => `${site}'s rate limit was reached: too many requests.`,
  "live.rateLimitedFor": (site: string, minutes: number) =>
    `${site}'s rate limit was reached, and it asks for a pause of ${formatCount(minutes, "minute")}.`,
  "live.banned": (site: string) => `${site} has banned this account.`,
  "live.muted": (site: string, until: string) => `${site} has muted this account${until && ` until ${until}`}.`,
  "live.serverFailed": (site: string, status: number) => `${site}'s server failed (HTTP ${status}).`,
  "live.unreachable": (site: string) => `${site} cannot be reached: you may be offline.`,
  "live.connectionDropped": (site: string) => `The connection to ${site} dropped while this chat was being read.`,
  "live.timedOut": (site: string, seconds: number) =>
    `The request timed out: ${site} sent nothing for ${seconds} seconds.`,
  "live.redirected": (site: string) => `${site} answered with a redirect, which dsweb never follows.`,
  "live.refused": (site: string, status: number) => `${site} refused the request (HTTP ${status}).`,
  "live.refusedWithCode": (site: string, quote: string) => `${site} refused the request (code ${quote}).`,
  "live.sentHtml": (site: string) => `${site} sent HTML in place of JSON.`,
  "live.invalidJson": (site: string) => `${site}'s answer is not valid JSON.`,
  "live.notUnderstood": (site: string, field: string) =>
    `${site} answered in a shape that dsweb does not understand: it has no ${field}.`,
  "live.notUnderstoodChat": (site: string, reason: string) =>
    `${site} answered in a shape that dsweb does not understand. ${reason}`,
  "live.notUnderstoodRows": (site: string) =>
    `${site} answered in a shape that dsweb does not understand: the list's rows have no id or no time.`,
  "live.noSuchChat": (site: string) => `${site} has no such chat: it was deleted, or never existed for this account.`,
  "live.chatDeleted": (site: string) => `${site} has no such chat: it was deleted.`,
  "live.chatInNoOpenOrganisation": (site: string) =>
    `${site} has no such chat in the organisations that this account may read. It may be in one that refused (HTTP 403).`,
  "live.noSuchShare": (site: string) => `${site} has no such share: it was deleted, or is not public.`,
  "live.chatInaccessible": (site: string) =>
    `${site} does not let this login read that chat: it was deleted, or belongs to another account or workspace.`,
  "live.organisationClosed": (site: string) => `${site} does not let this account into its organisation (HTTP 403).`,
  "live.noChatOrganisation": (site: string) => `This ${site} account has no organisation with chats, only API access.`,
  "live.notAllowed": (site: string) => `readonly.guard.json does not allow this request to ${site}.`,

  // Advice for those failures.
  "live.runLogin": (command: string) => `Run \`${command}\`.`,
  "live.signInThere": (origin: string) => `Open ${origin} in the attached browser and sign in.`,
  "live.passChallengeAtLogin": (command: string) => `Run \`${command}\`, and pass it there.`,
  "live.passChallengeThere": (origin: string) => `Open ${origin} in the attached browser, and pass it there.`,
  "live.changeProxy": "It often blocks the addresses of a proxy or VPN: turn yours off, or choose another exit.",
  "live.tryWindow": (command: string) =>
    `If the site opens in your own browser, try --headed or --attach. \`${command}\` finds out whether reads need a window.`,
  "live.checkSiteThere": (origin: string) => `Check that ${origin} opens in the attached browser.`,
  "live.checkNetwork": "Check your network and proxy, and try again.",
  "live.unsupportedRegion": (site: string) =>
    `${site} redirects visitors from regions that it does not serve. Check that the site opens in your browser, and check your proxy.`,
  "live.tryLater": "Try again later.",
  "live.useOfficialExport": (site: string) =>
    `Wait some minutes. A sync goes on where it stopped. For a first backup, ask ${site} for its official export, and import that with \`dsweb export --all --from FILE\`.`,
  "live.seeSite": "See the site for its reason.",
  "live.seeList": (command: string) =>
    `\`${command}\` shows this site's chats. For another site's, give the chat's address.`,
  "live.checkShareLink": "Check that the link opens in your browser.",
  "live.switchWorkspace": (command: string) =>
    `dsweb reads the active workspace. Switch to another in the window of \`${command}\`.`,
  "live.switchWorkspaceThere": (origin: string) =>
    `dsweb reads the active workspace. Open ${origin} in the attached browser, and switch to another.`,
  "live.update": (site: string, command: string) =>
    `${site} may have changed its API. Update dsweb. If that does not help, report it with the output of \`${command}\`.`,
  "live.reinstall": "Reinstall dsweb.",

  // Progress and warnings while reading.
  "live.waiting": (seconds: number) => `Waiting ${seconds} seconds…`,
  "live.tryingWindow": (site: string) => `${site} rejected the headless browser. Retrying once in a window…`,
  "live.organisationSkipped": (site: string) =>
    `Skipped one of your ${site} organisations: the site does not let this account into it (HTTP 403).`,
  "live.activeWorkspace": (site: string) =>
    `Reading the team workspace that is active in ${site}. Chats in your other workspaces are not listed.`,
  "live.noProjectList": (site: string) =>
    `${site} gave no list of projects (HTTP 404), so only the chats in its main lists are read.`,
  "live.currentBranchOnly": (site: string, id: string) =>
    `${site} would not give every branch of chat ${id}, so it was read in pages: current branch only.`,

  // Why a list is incomplete.
  "live.listRowsUnreadable": "The list is incomplete: some of its rows could not be read.",
  "live.listRepeats": (site: string) => `${site} has more chats, but sends no new ones.`,
  "live.listStopped": (chats: number, reason: string) => `The list may be incomplete after ${chats} chats. ${reason}`,
  "live.listPartFailed": (reason: string) => `The list may be incomplete: a part of it could not be read. ${reason}`,
  "live.listChanged":
    "The list may be incomplete: its pages do not fit together. Chats may have changed while it was read.",
  "live.listTimedOut":
    "The list is incomplete: there was no time to read all of it. Try again, or name the chat by its id.",
  "live.archivedListRefused": (site: string) => `${site} refused the list of archived chats (HTTP 403).`,
  "live.projectListsCached": (site: string) =>
    `The lists of your ${site} projects are up to five minutes old. For a newer chat in a project, give its address.`,
  "live.chosenFromPartialList": (reason: string) =>
    `The chat was chosen from a partial list, so another may be the right one. ${reason}`,
  "live.requestLimit": (limit: number) => `The limit of ${limit} requests for chats was reached.`,
  "live.listTied": "The list may be incomplete: more chats share one update time than fit on a page.",
  "live.listLacksPinned": (reason: string) => `The list may lack pinned chats. ${reason}`,

  // Settings.
  "live.noSuchSite": (name: string) => `dsweb cannot read "${name}" live.`,
  "live.chooseSite": (names: string) =>
    `The sites that it reads live are ${names}. For any other, save the chat to a file and give --from FILE.`,
  "live.badOrigin": (value: string) => `DSWEB_ORIGIN must be a loopback URL, not ${value}.`,
  "live.unsetOrigin": "Unset it to read the site.",
  "live.badDelay": (value: string) => `DSWEB_DELAY_MS needs a whole number of milliseconds, not "${value}".`,

  // Signing in and out.
  "live.watchedWindowOpen": (site: string, plainCommand: string) =>
    `Sign in to ${site} in the window that opened. It closes by itself.\nIf Google or a captcha refuses this window, close it and run \`${plainCommand}\`.`,
  "live.plainWindowOpen": (site: string, takesEnter: boolean) =>
    `Sign in to ${site} in the window that opened. dsweb does not control it.\nWhen you see your chats, ${takesEnter ? "press Enter here, or " : ""}close the browser (on macOS, quit it).`,
  "live.checkingLogin": "Checking the login…",
  "live.windowClosed": "The window was closed before you were signed in.",
  "live.loginTimedOut": (minutes: number) => `The login timed out after ${minutes} minutes.`,
  "live.tryPlainLogin": (command: string) =>
    `For Google sign-in and captchas, run \`${command}\`: it opens a window that dsweb does not control.`,
  "live.loginAgain": (command: string) => `To try again, run \`${command}\`.`,
  "live.tryAttach": "If the site opens in your everyday browser, read through that one with --attach chrome.",
  "live.plainLoginFailed": (command: string) =>
    `Run \`${command}\` again, and keep its window open until you see your chats. If the site still refuses, read through your everyday browser with --attach chrome.`,
  "live.readsUseWindow": (site: string) =>
    `${site} rejects a headless browser, so dsweb will read it in a minimised window.`,
  "live.signedInAs": (account: string) => `Signed in as ${account}.`,
  "live.nextSteps": (flags: string) => `Next: \`dsweb handoff --copy${flags}\`, or \`dsweb export --all${flags}\`.`,
  "live.loggedOut": (site: string) => `Signed out of ${site}: its browser profile is removed. The archive stays.`,
  "live.noLogin": (site: string) => `There was no login to remove for ${site}.`,
  "live.stillSignedIn": (sites: string) => `Still signed in: ${sites}. \`dsweb logout --site NAME\` removes a login.`,

  // doctor: the names of its checks, then what they find.
  "doctor.check.self-check": "self-check",
  "doctor.check.browser": "browser",
  "doctor.check.network": "network",
  "doctor.check.sign-in": "sign-in",
  "doctor.check.list": "list",
  "doctor.check.read": "read",
  "doctor.check.archive": "archive",
  "doctor.status.ok": "ok",
  "doctor.status.failed": "FAIL",
  "doctor.status.note": "note",
  "doctor.status.skipped": "-",
  "doctor.skipped": "skipped",
  "doctor.readOnly": "dsweb's code is read-only",
  "doctor.browser": (executable: string, version: string) => `${executable}, version ${version}`,
  "doctor.attachedBrowser": (version: string) => `attached, version ${version}`,
  "doctor.siteAnswers": "the site answers",
  "doctor.loginValid": "the login is valid",
  "doctor.listed": (chats: number) => `${formatCount(chats, "chat")} at the start of the list`,
  "doctor.listIncomplete": "The list is incomplete.",
  "doctor.askList": (flags: string) => `\`dsweb list${flags}\` says why.`,
  "doctor.noChat": "there is no chat to read",
  "doctor.read": (messages: number) => `${formatCount(messages, "message")} in the newest chat`,
  "doctor.unknownContent": "The newest chat holds content of a kind that dsweb does not know.",
  "doctor.pleaseReport": "It is shown as a placeholder. Please report it with this output.",
  "doctor.refusedWithCode": (site: string) => `${site} refused the request with a code that dsweb does not know.`,
  "doctor.answerShape": "The shape of the answer, with no title, text, id or token:",
  "doctor.noArchive": "There is none yet.",
  "doctor.makeArchive": (flags: string) => `\`dsweb export --all${flags}\` makes it.`,
  "doctor.syncAgain": (flags: string) => `Run \`dsweb export --all${flags}\` to see whether it still fails.`,
  "doctor.failed": (check: string) => `The ${check} check failed.`,
};
