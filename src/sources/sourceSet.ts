import { getDefaultArchivePath, isArchive } from "../archive/layout.ts";
import type { Reporter } from "../shared/reporter.ts";
import type { ArchiveSource } from "./archiveSource.ts";
import { getLiveSite, getSourcePath, openSource } from "./openSource.ts";
import type { ChatSource, SourceOptions } from "./source.ts";

/** The sources of one command or server. There can be several, since a chat's URL chooses its own site. */
export class SourceSet {
  readonly isLive: boolean;
  readonly #openSources = new Map<string | undefined, ChatSource>();

  constructor(
    private readonly options: SourceOptions,
    private readonly reporter: Reporter,
  ) {
    this.isLive = getSourcePath(options) === undefined;
  }

  /** Opens `site` live, or the file or archive filtered by `site`. */
  async open(site = this.options.site): Promise<ChatSource> {
    const key = this.isLive ? getLiveSite({ site }) : site;
    const source = this.#openSources.get(key) ?? (await openSource({ ...this.options, site: key }, this.reporter));
    this.#openSources.set(key, source);
    return source;
  }

  get archivePath(): string {
    return getDefaultArchivePath(this.options.profile);
  }

  /** The default archive, if it exists, for resolving a chat file's name. */
  async openArchive(): Promise<ArchiveSource | undefined> {
    const from = this.archivePath;
    return isArchive(from) ? (await import("./archiveSource.ts")).openArchiveSource(from) : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#openSources.values()].map((source) => source.close()));
  }
}
