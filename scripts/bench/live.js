import { join } from "node:path";
import { loadSource } from "../loadSource.js";
import { ensureTestTools, findInstalledBrowser, startDisplay } from "../testTools.js";
import { generateChat } from "./chats.js";
import { connectMcpClient } from "./mcpClient.js";
import { createTempPath, environment, measureMedians, printHeading, printRow, runCli, runNode } from "./measure.js";

const { startDeepseekMockServer } = loadSource("test/support/deepseekMockServer.ts");
const BARE_SCRIPT = join(import.meta.dirname, "bareHandoff.js");

export async function measureLive() {
  ensureTestTools();
  const [site, display] = await Promise.all([startDeepseekMockServer(), startDisplay()]);
  const env = { DSWEB_ORIGIN: site.origin, ...display.env };
  const accounts = [50, 500].map((count) => Array.from({ length: count }, (_, n) => generateChat(n, n === 0 ? 30 : 3)));
  try {
    site.chats = accounts[0];
    await runCli(["login"], env);
    printHeading("Live, against a mock server on loopback", "dsweb", "Reference");
    const browser = findInstalledBrowser();
    const profile = join(environment.DSWEB_HOME, "profiles/default/browser");
    const runBareScript = () => runNode([BARE_SCRIPT, browser, profile, site.origin]);
    const handoffTimes = await measureMedians(15, () => runCli(["handoff"], env), runBareScript);
    printRow("`handoff` of 30 rounds, against a bare Playwright script", handoffTimes, 0.85);

    const server = await connectMcpClient([], env);
    const callHandoff = () => server.call("handoff");
    const [first] = await measureMedians(1, callHandoff);
    // Waits out the 700 ms delay between chat requests, as an agent does while it processes the first result.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const [second] = await measureMedians(1, callHandoff);
    await server.close();
    printRow("A second MCP `handoff`, against the first", [second, first], 0.1);

    const unpacedEnv = { ...env, DSWEB_DELAY_MS: "0" };
    const createAccountTask = (chats, args) => () => {
      site.chats = chats;
      return runCli(args(), unpacedEnv);
    };
    const commands = {
      "list --all": () => ["list", "--all"],
      "export --all": () => ["export", "--all", "--out", createTempPath()],
      doctor: () => ["doctor"],
    };
    for (const [name, args] of Object.entries(commands)) {
      printRow(
        `\`${name}\` on 500 chats, against 50, unpaced`,
        await measureMedians(3, createAccountTask(accounts[1], args), createAccountTask(accounts[0], args)),
        10,
      );
    }
    printRow(
      "`login` and `logout`, against the bare script",
      await measureMedians(
        1,
        () => runCli(["login", "--profile", "b"], env).then(() => runCli(["logout", "--profile", "b"], env)),
        runBareScript,
      ),
    );
  } finally {
    site.close();
    display.stop();
  }
}
