import { formatCount } from "../../shared/text.ts";

export const browser = {
  "browser.notFound": "No browser was found.",
  "browser.chosenNotFound": (path: string) => `No browser was found at ${path}, which DSWEB_BROWSER names.`,
  "browser.notFoundFix": "Install Chrome, Edge or Chromium, or set DSWEB_BROWSER to its executable.",
  "browser.noDisplay": (siteNeedsWindow: boolean): string =>
    siteNeedsWindow
      ? "This site rejects a headless browser and needs a window, but there is no display."
      : "There is no display to open a browser window on.",
  "browser.noDisplayFix":
    "Run this on a desktop, with its DISPLAY and XAUTHORITY variables. Or read an official export with --from.",
  "browser.needsDisplayFix":
    "Run this on a desktop; a schedule or an agent needs the desktop's DISPLAY and XAUTHORITY variables, which `dsweb login` saves. Or read an official export with --from.",
  "browser.didNotStart": (path: string) => `The browser ${path} did not start.`,
  "browser.didNotStartFix":
    "Check that it starts without dsweb, or set DSWEB_BROWSER to another. --verbose shows its log.",
  "browser.inUse": (path: string) => `The browser ${path} did not start: dsweb's profile is in use by another browser.`,
  "browser.inUseFix": "Close that browser and try again. It may be a sign-in window that was left open.",
  "browser.profileUnwritable": (path: string) =>
    `The browser ${path} did not start: it has no permission to write dsweb's profile.`,
  "browser.profileUnwritableFix":
    "Chromium from Snap cannot write under a hidden directory such as ~/.local. Set DSWEB_HOME to a writable directory such as ~/dsweb-data, or install Chrome or Edge.",
  "browser.noSandbox": (path: string) => `The browser ${path} did not start: this system does not allow its sandbox.`,
  "browser.noSandboxFix": "Install Chrome or Edge from the vendor's package, or use --attach.",
  "browser.policy": (path: string) =>
    `dsweb cannot use the browser ${path}: the policy RemoteDebuggingAllowed forbids remote debugging on this computer.`,
  "browser.policyFix": "Ask your administrator, or read an official export with --from.",
  "browser.silent": (path: string) => `The browser ${path} started, but did not respond on its DevTools pipe.`,
  "browser.silentFix":
    "On a managed computer, see in chrome://policy whether RemoteDebuggingAllowed is off. Otherwise try again, or set DSWEB_BROWSER to another browser.",
  "browser.lost": "The browser closed or crashed while dsweb was using it.",
  "browser.tryAgain": "Try again.",
  "browser.profile": "the browser profile",
  "browser.offline": (host: string, reason: string) =>
    `${host} cannot be reached: you may be offline${reason ? ` (${reason})` : ""}.`,
  "browser.offlineFix": "Check your network and proxy, and try again.",

  "browser.badProxy": 'DSWEB_PROXY is not a proxy URL, "direct" or "system".',
  "browser.badProxyFix":
    "Set it to a URL such as http://127.0.0.1:7890. Its scheme is http, https, socks4 or socks5, and it has no path.",
  "browser.proxyCredentials":
    "DSWEB_PROXY has a user name or password, which the browser does not accept in a proxy URL.",
  "browser.proxyCredentialsFix":
    "Set it to the URL of a local proxy client that holds the credentials, or read through your own browser with --attach.",
  "browser.proxy": (proxy: string, isSaved: boolean) => `Proxy: ${proxy}${isSaved ? " (saved by login)" : ""}`,
  "browser.systemProxy": "Proxy: the system's settings",
  "browser.proxyFix": (proxy: string) =>
    `Check your network and proxy, and try again.\n${proxy}. To change it, set DSWEB_PROXY to a proxy URL or to "direct".`,
  "browser.changeProxyExit":
    "The site often blocks the IP addresses of proxies and VPNs: choose another exit node. DSWEB_PROXY sets the proxy of dsweb's browser.",

  "browser.badAttach": (target: string) => `dsweb cannot attach to "${target}".`,
  "browser.badAttachFix": "Pass chrome, edge, tabbit, or a debugging URL such as http://127.0.0.1:9222.",
  "browser.cannotAttach": (target: string) =>
    `Could not attach to ${target}: it is not running, remote debugging is off, or the connection was declined.`,
  "browser.cannotAttachFix": (settings: string, isHttpEndpoint: boolean) =>
    `In that browser, open ${settings} and turn on "Allow remote debugging". Then run this again${isHttpEndpoint ? " with --attach chrome (or edge)" : ""}, and choose Allow.`,
  "browser.noEndpoint": (target: string) =>
    `Could not attach to ${target}: it responds, but publishes no DevTools endpoint.`,
  "browser.noEndpointFix":
    "This happens when remote debugging was enabled in the browser's settings. Name the browser instead: --attach chrome, or --attach edge.",
  "browser.noConsent": (target: string, seconds: number) =>
    `Could not attach to ${target}: the connection was not allowed within ${seconds} seconds.`,
  "browser.noConsentFix": "Run this again, and choose Allow when the browser asks.",

  "guard.failed": (problem: string) => `The read-only self-check failed, so dsweb will not run: ${problem}`,
  "guard.reinstall": "Reinstall dsweb, or undo the change and build again.",
  "guard.invalidFile": (file: string, reason: string) => `${file} is missing or invalid (${reason}).`,
  "guard.invalidField": (field: string) => `"${field}" is missing or has an invalid value`,
  "guard.programUnscanned": (file: string) =>
    `${file} excludes dist/cli.js from the scan: check "scan" and "thirdParty".`,
  "guard.violation": (file: string, line: number, rule: string, forbids: string) =>
    `\n  ${file}:${line}  ${rule}: ${forbids}`,
  /** The English text comes from the rule file. */
  "guard.forbids": (_rule: string, forbids: string) => forbids,
  "guard.passed": "Passed. dsweb is read-only, as far as its rules can tell.",
  "guard.scanned": (built: number, sources: number) =>
    `Scanned ${formatCount(built, "built file")}${sources > 0 ? ` and ${formatCount(sources, "source file")}` : ""}, and found no sign of:`,
  "guard.onlyRequests": "The only requests that it can make:",
  "guard.limits":
    "Third-party libraries are not scanned. The check catches mistakes, not someone\nwho can also edit readonly.guard.json.",
};
