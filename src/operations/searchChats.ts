import { getDefaultArchivePath, isArchive } from "../archive/layout.ts";
import { msg } from "../i18n/msg.ts";
import { DEFAULT_COUNT } from "../model/chat.ts";
import type { Period } from "../model/period.ts";
import { parseQuery } from "../search/query.ts";
import { DswebError } from "../shared/errors.ts";
import { STDIN } from "../shared/paths.ts";
import type { Reporter } from "../shared/reporter.ts";
import { getSourcePath } from "../sources/openSource.ts";
import type { SourceOptions } from "../sources/source.ts";
import { searchArchive } from "./searchArchive.ts";
import type { SearchResult } from "./searchHits.ts";

export interface SearchQuery extends Period {
  /** All must occur. Text in double quotes is a phrase. */
  words: string;
  count?: number;
}

/** Searches the default archive, or the path that `--from` or `--demo` gives. It never contacts a site. */
export async function searchChats(
  { words, count = DEFAULT_COUNT, since, until }: SearchQuery,
  options: SourceOptions,
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<SearchResult> {
  const search = { terms: parseQuery(words), count, since, until, options, reporter, signal };
  const explicitPath = getSourcePath(options);
  const path = explicitPath ?? getDefaultArchivePath(options.profile);
  if (path !== STDIN && isArchive(path)) return searchArchive(path, search);
  if (explicitPath) return (await import("./searchFiles.ts")).searchFiles(explicitPath, search);
  throw new DswebError("input", msg("search.noArchive", path), msg("search.noArchiveFix"));
}
