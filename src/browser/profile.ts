import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { msg } from "../i18n/msg.ts";
import { writeAtomically } from "../shared/atomicWrite.ts";
import { getDataDirectory } from "../shared/dataDirectory.ts";
import { asNonEmptyString, asObject, tryParseJson } from "../shared/json.ts";
import { acquireLock, type Lock } from "../shared/lock.ts";
import { DEFAULT_PROFILE, DEFAULT_SITE, formatSiteFlag, resolveProfileName } from "../shared/profile.ts";
import type { Reporter } from "../shared/reporter.ts";
import { waitForProfileRelease } from "./chromiumLock.ts";
import { type LaunchSettings, resolveSettings, toSavedSettings } from "./launchSettings.ts";

/** The content of a profile's state.json. It contains no secret. */
export interface ProfileState extends Partial<LaunchSettings> {
  /** The executable of the browser that created the login. */
  browser?: string;
  clientVersion?: string;
  /** The site rejected a headless browser, and accepted one with a window. */
  needsWindow?: boolean;
  /** An optional route that the site no longer had when it was last requested. */
  missingRoute?: string;
  /** The last `login` succeeded. The site may have ended the login since. */
  signedIn?: boolean;
}

/**
 * One login to one site: a browser's user data directory, and dsweb's state file. Sites share no profile, so one can be
 * read or signed out of while another is in use.
 */
export class Profile {
  readonly name: string;
  readonly site: string;
  readonly directory: string;
  readonly userDataDirectory: string;
  readonly #statePath: string;
  readonly #lockDirectory: string;

  /** With `isLogin`, the browser gets only the current environment variables, which then replace the saved ones. */
  constructor(
    profileFlag: string | undefined,
    site: string,
    private readonly isLogin = false,
  ) {
    this.name = resolveProfileName(profileFlag);
    this.site = site;
    const directoryName = site === DEFAULT_SITE ? this.name : `${this.name}.${site}`;
    this.directory = join(getDataDirectory(), "profiles", directoryName);
    this.userDataDirectory = join(this.directory, "browser");
    this.#statePath = join(this.directory, "state.json");
    // Outside the profile, which `remove` deletes while holding the lock.
    this.#lockDirectory = join(getDataDirectory(), "locks", directoryName);
  }

  get exists(): boolean {
    return existsSync(this.directory);
  }

  /** The flags that make a command use this login, each with a space before it. */
  get flags(): string {
    return formatSiteFlag(this.site) + (this.name === DEFAULT_PROFILE ? "" : ` --profile ${this.name}`);
  }

  /** A missing or corrupt file counts as an empty state. */
  get state(): ProfileState {
    try {
      const saved = asObject(tryParseJson(readFileSync(this.#statePath, "utf8")));
      return {
        browser: asNonEmptyString(saved.browser),
        clientVersion: asNonEmptyString(saved.clientVersion),
        proxy: asNonEmptyString(saved.proxy),
        environment: asObject(saved.environment) as NodeJS.ProcessEnv,
        missingRoute: asNonEmptyString(saved.missingRoute),
        needsWindow: saved.needsWindow === true,
        // Version 0.1 had no `signedIn`, and saved `browser` only after a successful login.
        signedIn: Boolean(saved.signedIn ?? saved.browser),
      };
    } catch {
      return { signedIn: false };
    }
  }

  updateState(change: ProfileState): void {
    const state = JSON.stringify({ ...this.state, ...change });
    writeAtomically(this.#statePath, `${this.#statePath}.${process.pid}`, state, false);
  }

  getLaunchSettings(): LaunchSettings {
    const { proxy, environment } = this.state;
    return resolveSettings({ proxy, environment: this.isLogin ? {} : environment }, process.env);
  }

  /** Records a successful login, with the proxy and the environment variables that it used. */
  recordLogin(change: ProfileState): void {
    this.updateState({ ...change, ...toSavedSettings(this.getLaunchSettings()), signedIn: true });
  }

  lock(reporter: Reporter, signal?: AbortSignal): Promise<Lock> {
    return acquireLock(this.#lockDirectory, msg("browser.profile"), reporter, signal);
  }

  /** Deletes the profile, and returns whether it existed. No sign-out request is sent, since that would be a write. */
  async remove(reporter: Reporter, signal?: AbortSignal): Promise<boolean> {
    if (!this.exists) return false;
    const lock = await this.lock(reporter, signal);
    try {
      await waitForProfileRelease(this.userDataDirectory, signal);
      // Windows keeps a browser's files locked for a short time after it exits.
      await rm(this.directory, { recursive: true, force: true, maxRetries: 10 });
      return true;
    } finally {
      await lock.release();
    }
  }
}

/**
 * Returns the sites whose saved state for `profileFlag` has `signedIn`, the default site first. It sends no request.
 */
export function listSignedInSites(profileFlag: string | undefined): string[] {
  const prefix = `${resolveProfileName(profileFlag)}.`;
  const profiles = join(getDataDirectory(), "profiles");
  const directories = existsSync(profiles) ? readdirSync(profiles).sort() : [];
  const otherSites = directories.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  return [DEFAULT_SITE, ...otherSites].filter((site) => new Profile(profileFlag, site).state.signedIn);
}
