import { formatCount } from "../../shared/text.ts";

export const handoff = {
  "handoff.limitTooSmall": (limit: number, minTokens: number) =>
    `A limit of ${limit} tokens is too small: this pack's header and footer alone need ${minTokens}.`,
  "handoff.raiseLimit": "Raise the limit; 2000 or more gives a useful pack.",
  "handoff.roundsOfOneChat": "Rounds can be selected from one chat only, since each chat numbers its rounds from 1.",

  "code.none": "This chat has no code blocks.",
  "code.headings": "Block  Round  Language      Lines  File",
  "code.howToWrite": "--out DIR writes them as files.",
  "code.wrote": (files: number, directory: string) => `Wrote ${formatCount(files, "file")} to ${directory}.`,
  "code.remarks": (first: string, second: string) => `(${first}${second && `, ${second}`})`,
  "code.fromUser": "from the user",
  "code.earlierVersion": "an earlier version",
  "code.unchanged": "unchanged",
  "code.skipped": "skipped",
  "code.cut-off": "is cut off",
  "code.elided": "elides code",
  "code.excerpt": "seems to be only a part",
  "code.outside": (name: string, path: string) =>
    `${name} is outside the output directory, so it is written as ${path}.`,
  "code.versionControl": (name: string, path: string) =>
    `${name} is in a version control directory, so it is written as ${path}.`,
  "code.invalidName": (name: string, path: string) =>
    `${name} is not a valid file name on every system, so it is written as ${path}.`,
  "code.nameClash": (name: string, path: string) =>
    `${name} conflicts with another file's name, so it is written as ${path}.`,
  "code.block": (number: number, round: number) => `block ${number} (round ${round})`,
  "code.muchShorter": (path: string, block: string, previous: string) =>
    `${path}: ${block} is under half the size of ${previous}. Check that it is complete.`,
  "code.noWholeVersion": (path: string, block: string, incompleteKind: string) =>
    `${path} has no complete version: ${block} ${incompleteKind}.`,
  "code.mergePart": (path: string, round: number, block: string, incompleteKind: string, part: string) =>
    `${path} is the complete version from round ${round}, since ${block} ${incompleteKind}. Merge ${part} into it.`,
  "code.badFolder": (directory: string, reason: string) =>
    `${directory} cannot be used as the output directory: ${reason}.`,
  "code.otherFolder": "Pass a different directory to --out.",
  "code.itIsAFile": "it is a file",
  "code.notWritten": (path: string, reason: string) => `${path} was not written: ${reason}.`,
  "code.isLink": (path: string) => `${path} is a symbolic link`,
  "code.isFile": (path: string) => `${path} is a file`,
  "code.exists": "it already exists, and dsweb overwrites no file",
};
