import { Profile } from "../browser/profile.ts";
import type { Reporter } from "../shared/reporter.ts";
import { type SignInOptions, signIn } from "../sites/client/signIn.ts";
import type { Account } from "../sites/client/siteClient.ts";
import { loadLiveSite } from "../sites/registry.ts";

export async function logIn(
  options: SignInOptions & { site?: string },
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<Account> {
  return signIn(await loadLiveSite(options.site), options, reporter, signal);
}

/**
 * Removes the browser profile of `options.site`, if it exists. The site is not notified, since that would be a write.
 */
export async function logOut(
  options: { profile?: string; site?: string },
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<{ title: string; removed: boolean }> {
  const { id, displayName } = await loadLiveSite(options.site);
  return { title: displayName, removed: await new Profile(options.profile, id).remove(reporter, signal) };
}
