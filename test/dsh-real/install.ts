// Packs dsweb and installs the tarball as a user would, once for all test files.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function installPlugin({ provide }) {
  if (!process.env.DSH_TEST_PATH) throw new Error("Run these tests with `npm run test:dsh`.");
  const directory = mkdtempSync(join(tmpdir(), "dsweb-dsh-"));
  const home = join(directory, "home");
  execFileSync("npm", ["pack", "--silent", "--pack-destination", directory]);
  const tarball = join(directory, readdirSync(directory)[0]);
  const env = { ...process.env, PATH: process.env.DSH_TEST_PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: "1" };
  for (const profile of ["web", "headless"]) {
    execFileSync("dsh", ["plugin", "--profile", profile, "add", tarball], { cwd: directory, env, stdio: "pipe" });
  }
  provide("installedHome", home);
  return () => rmSync(directory, { recursive: true, force: true });
}
