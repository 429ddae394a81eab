import { formatCount, type MaskedTitle } from "../../shared/text.ts";

export const archive = {
  // The archive directory and its files
  "archive.newerFormat": (found: number, known: number) =>
    `This archive is in a newer format (version ${found}) than this dsweb supports (version ${known}). It was not modified.`,
  "archive.update": "Update dsweb.",
  "archive.cannotRead": (path: string, code: string) => `${path} cannot be read (${code}).`,
  "archive.checkPermissions": "Check its permissions.",
  "archive.cannotWrite": (path: string, code: string) => `${path} cannot be written (${code}).`,
  "archive.giveOtherFolder": "Pass a writable directory to --out.",
  "archive.diskFull": (path: string, code: string) =>
    `${path} cannot be written (${code}): the disk is full or failing.`,
  "archive.makeRoom": "The chats saved so far are kept. Free up disk space, and run the command again.",
  "archive.lostCopy": (id: string) => `The archive's raw copy of chat ${id} is lost or damaged.`,
  "archive.fetchAgain": "Its note is kept. `dsweb export --all`, or an import, fetches it again.",
  "archive.copyWasLost": (title: MaskedTitle) => `A raw copy of "${title}" is lost or damaged. Its note is kept.`,
  "archive.attachmentNotCopied": (title: MaskedTitle, why: string) =>
    `An attachment of "${title}" was not copied. ${why}`,
  "archive.aboutChat": (title: MaskedTitle, what: string) => `"${title}": ${what}`,

  // The lock
  "archive.thisArchive": "this archive",
  "archive.waitingForLock": (what: string) => `Waiting for another dsweb process, which is using ${what}…`,
  "archive.lockTimedOut": (what: string) => `Another dsweb process has been using ${what} for over a minute.`,
  "archive.letItFinish": "Wait for that process to exit, or stop it, and run the command again.",
  "archive.lockLost": "Another dsweb process took over the lock, so this one stopped.",
  "archive.runAgain": "Run the command again.",

  // Notes
  "archive.editsKept": (kept: string, written: string) =>
    `Your edits in ${kept} are kept. The new version is ${written}.`,
  "archive.linesKept": (kept: string, written: string) =>
    `The lines found only in ${kept} are kept. The new version is ${written}.`,
  "archive.noteIsNewer": (path: string) => `${path} is newer than the archive's copy of its chat, and is kept.`,
  "archive.notRemoved": (path: string) => `${path} has text that the raw copies lack, and was not removed.`,
  "archive.unparsableNote": (path: string) => `${path} has no raw copy, and cannot be parsed as a note.`,
  "archive.invalidOptions": (path: string) => `${path} is not a valid options file. It may have a merge conflict.`,
  "archive.invalidOptionsFix": "Correct it, or restore it from git.",
  "archive.thinkingUnknown":
    "This archive has no saved options, so reasoning is written only into notes that already have some. To set the option, run `dsweb export --all` with --thinking or --no-thinking.",
  "archive.filesRemoved": (count: number) =>
    `Removed ${formatCount(count, "file")} in HTML or JSON, since --all --format md keeps only Markdown notes.`,
  "archive.secretsInGit": (count: number) =>
    `${formatCount(count, "note")} ${count === 1 ? "holds" : "hold"} secrets such as keys or passwords, and this directory is inside a git work tree. Check before you commit.`,

  // Syncing
  "archive.wrongAccount": (owner: string, other: string) =>
    `This archive belongs to ${owner}, but a different account is signed in (${other}).`,
  "archive.useProfile":
    "Give the second account its own login and archive with --profile NAME, or pass another directory to --out.",
  "archive.otherTeamMember":
    "A different account seems to be signed in: it is in the same team as the archive's account, but has none of the archive's chats.",
  "archive.accountNotVerified": (reason: string) =>
    `dsweb cannot tell whether the archive's account is the one signed in. ${reason}`,
  "archive.skippedListHadChats": "The archive has chats that may be from that list, so this sync is incomplete.",
  "archive.staleRead": "The site sent an older version than its list shows. The next sync reads it again.",
  "archive.emptyList": (archived: number) =>
    `The site's list is empty, though the archive has ${formatCount(archived, "chat")} from it. Nothing was removed. Unless you deleted your chats there, try again later.`,
  "archive.syncLimit": (limit: number, waiting: number) =>
    `One sync sends at most ${limit} requests for chats to this site, so ${formatCount(waiting, "more chat")} must wait. Run the command again later to resume.`,
  "archive.useOfficialExport":
    "For a first backup, request the site's official export, and import it: `dsweb export --all --from FILE.zip`.",
  "archive.postponed": (count: number) =>
    `Later syncs will read ${formatCount(count, "more chat")}, for details that the archived copy may lack.`,
  "archive.tooManyFailures": (failures: number, waiting: number) =>
    `After ${failures} consecutive failures, ${formatCount(waiting, "more chat")} had to wait.`,

  // The outcome of the last sync. The first five keys are stored in settings.json.
  "archive.didNotFinish": "It did not finish, or is still running.",
  "archive.chatsNotSaved": (count: number) => `${formatCount(count, "chat")} could not be saved.`,
  "archive.wasIncomplete": "Its result was incomplete.",
  "archive.otherAccount": "A different account was signed in than the one that this archive belongs to.",
  "archive.failedBeforeUpgrade": "That was before dsweb was updated. Run it again to see whether it still fails.",
  "archive.syncFailed": (when: string, why: string) => `The last sync, on ${when}, failed: ${why}`,
  "archive.siteSyncFailed": (site: string, when: string, why: string) =>
    `The last sync with ${site}, on ${when}, failed: ${why}`,
  "archive.syncedOn": (when: string) => `The archive was last synced on ${when}.`,
  "archive.siteSyncedOn": (site: string, when: string) => `The archive was last synced with ${site} on ${when}.`,
  "archive.importedOn": (when: string) => `The archive was last synced on ${when}, from a file.`,
  "archive.neverSynced": "The archive has not had a full sync: `dsweb export --all`.",

  // The export command
  "archive.contradiction": (name: string) => `--${name} and --no-${name} cannot be combined.`,
  "archive.noSuchFormat": (format: string) => `Unsupported --format "${format}".`,
  "archive.chooseFormat": (formats: string) => `Choose from ${formats}.`,
  "archive.namesOrAll": "Chat arguments cannot be combined with --all, --since or --until.",
  "archive.demoRefused": (directory: string) => `${directory} holds your own chats, and the demo's are invented.`,
  "archive.demoElsewhere": "Pass a separate directory to --out.",
  "archive.demoNote": (directory: string) =>
    `These chats are invented. Delete ${directory} before you back up your own.`,
  "archive.stoppedEarly": "The export stopped before it was complete.",
  "archive.counts": (written: number, unchanged: number, failed: number) =>
    `${formatCount(written, "chat")} written, ${unchanged} unchanged${failed > 0 ? `, ${failed} failed` : ""}`,
  "archive.summary": (counts: string, directory: string) => `${counts}, in ${directory}`,
  "archive.summaryWithFiles": (counts: string, files: string) => `${counts}:\n${files}`,
  "archive.deletedNotes": (count: number) =>
    `${formatCount(count, "note")} that you deleted ${count === 1 ? "was" : "were"} not written again. To get one back, export its chat by name.`,
  "archive.chatsRead": (count: number) => `${formatCount(count, "chat")} read…`,
  "archive.progress": (done: number, total: number, left: string) =>
    `${done} of ${formatCount(total, "chat")}${left && `, ${left}`}`,
  "archive.secondsLeft": (seconds: number) => `${seconds} s left`,
  "archive.minutesLeft": (minutes: number) => `${minutes} min left`,
};
