import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";

/** The value of `DSWEB_PROXY` that leaves the choice to the browser. It replaces a proxy that `login` saved. */
export const SYSTEM_PROXY = "system";
const DIRECT = "direct";
const PROXY_URL = /^(?:(https?|socks[45]?|socks5h):\/\/)?([\w.-]+|\[[\da-f:.]+\])(:\d+)?\/?$/;

/** Returns `direct`, `system` or a URL in Chromium's form. No error quotes `value`, which may hold a password. */
export function parseProxy(value: string): string {
  const text = value.trim().toLowerCase();
  if (text === DIRECT || text === SYSTEM_PROXY) return text;
  if (text.includes("@"))
    throw new DswebError("usage", msg("browser.proxyCredentials"), msg("browser.proxyCredentialsFix"));
  const [, scheme, host, port = ""] = PROXY_URL.exec(text) ?? [];
  // A bare word is more likely a mistyped keyword, such as `none`, than a host.
  if (!host || !(scheme || port) || port === ":0" || !URL.canParse(`http://${host}${port}`))
    throw new DswebError("usage", msg("browser.badProxy"), msg("browser.badProxyFix"));
  // Chromium always lets a SOCKS5 proxy resolve host names, and does not know the scheme `socks5h`.
  return `${scheme?.replace("socks5h", "socks5") ?? "http"}://${host}${port}`;
}

/** Returns the browser's flags for `proxy`, a result of `parseProxy`. */
export function getProxyFlags(proxy: string): string[] {
  if (proxy === SYSTEM_PROXY) return [];
  if (proxy === DIRECT) return ["--no-proxy-server"];
  // Chromium bypasses a proxy for loopback hosts, and with DSWEB_ORIGIN the site is one.
  return [`--proxy-server=${proxy}`, ...(process.env.DSWEB_ORIGIN ? ["--proxy-bypass-list=<-loopback>"] : [])];
}
