// A live handoff as a plain Playwright script would make it: launch, the same two GETs, close.
// Arguments: browser, profile and origin.
import { createRequire } from "node:module";

const [executablePath, profile, origin] = process.argv.slice(2);
// This is quicker than `import`, and is how dsweb loads it.
const { chromium } = createRequire(import.meta.url)("playwright-core");
const browser = await chromium.launchPersistentContext(profile, { executablePath });
const [page] = browser.pages();
await page.route("**/robots.txt", (route) => route.fulfill({ body: "" }));
await page.goto(`${origin}/robots.txt`);
const chat = await page.evaluate(async () => {
  const headers = {
    authorization: `Bearer ${JSON.parse(localStorage.userToken).value}`,
    "x-client-platform": "web",
    "x-client-version": "2.8.0",
  };
  const fetchText = async (path) => (await fetch(`/api/v0/${path}`, { headers, cache: "reload" })).text();
  const [newest] = JSON.parse(await fetchText("chat_session/fetch_page?count=50")).data.biz_data.chat_sessions;
  return fetchText(`chat/history_messages?chat_session_id=${newest.id}`);
});
console.log(JSON.parse(chat).data.biz_data.chat_messages.length);
await browser.close();
