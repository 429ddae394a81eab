// Agents and schedulers start dsweb with few environment variables, so `login` saves those that the browser needs.
import { type Msg, msg } from "../i18n/msg.ts";
import { parseProxy, SYSTEM_PROXY } from "./proxy.ts";

export interface LaunchSettings {
  /** A result of `parseProxy`. */
  proxy: string;
  environment: NodeJS.ProcessEnv;
}

const addUpperCase = (names: string[]): string[] => names.flatMap((name) => [name, name.toUpperCase()]);

const PROXY_VARIABLES = addUpperCase(["all_proxy", "https_proxy", "http_proxy", "auto_proxy", "socks_server"]);

/** A group is not restored when one of its `selectors` now names another display or proxy than at `login`. */
const VARIABLE_GROUPS = [
  { selectors: ["DISPLAY", "WAYLAND_DISPLAY"], dependents: ["XAUTHORITY", "XDG_SESSION_TYPE"] },
  { selectors: PROXY_VARIABLES, dependents: addUpperCase(["no_proxy", "socks_version"]) },
  // Chromium reads the proxy from the settings of the desktop that it detects.
  {
    selectors: ["XDG_CURRENT_DESKTOP"],
    dependents: ["DESKTOP_SESSION", "KDE_FULL_SESSION", "KDE_SESSION_VERSION", "GNOME_DESKTOP_SESSION_ID"],
  },
  { selectors: [], dependents: ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"] },
];

/** On Windows and macOS the browser reads none of the variables. */
const needsVariables = (platform: NodeJS.Platform): boolean => platform !== "win32" && platform !== "darwin";

export const hasDisplay = (platform: NodeJS.Platform, env: NodeJS.ProcessEnv): boolean =>
  !needsVariables(platform) || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

/**
 * Returns the defined variables among `names`, with credentials removed from proxy URLs. Chromium ignores those anyway.
 */
function pickVariables(environment: NodeJS.ProcessEnv, names: string[]): Record<string, string> {
  const entries = names.flatMap((name) => {
    const value = environment[name];
    if (typeof value !== "string" || !needsVariables(process.platform)) return [];
    return [[name, PROXY_VARIABLES.includes(name) ? value.replace(/^(\w+:\/\/)?.*@/s, "$1") : value]];
  });
  return Object.fromEntries(entries);
}

/** The part of `settings` that `login` saves. It holds no secret. */
export function toSavedSettings({ proxy, environment }: LaunchSettings): LaunchSettings {
  const names = VARIABLE_GROUPS.flatMap(({ selectors, dependents }) => [...selectors, ...dependents]);
  return { proxy, environment: pickVariables(environment, names) };
}

/** Completes `current` with what `login` saved. A variable in `current` takes precedence, even an empty one. */
export function resolveSettings(saved: Partial<LaunchSettings>, current: NodeJS.ProcessEnv): LaunchSettings {
  const { environment = {} } = saved;
  const restoredNames = VARIABLE_GROUPS.filter(({ selectors }) =>
    Object.entries(pickVariables(current, selectors)).every(([name, value]) => value === environment[name]),
  ).flatMap(({ selectors, dependents }) => [...selectors, ...dependents]);
  return {
    proxy: parseProxy(current.DSWEB_PROXY || saved.proxy || SYSTEM_PROXY),
    environment: { ...pickVariables(environment, restoredNames), ...current },
  };
}

/** Describes the proxy that dsweb passes to the browser. Undefined if the browser uses the system's settings. */
export function describeProxy({ proxy, environment }: LaunchSettings): Msg | undefined {
  if (proxy !== SYSTEM_PROXY) return msg("browser.proxy", proxy, !process.env.DSWEB_PROXY);
  const variables = Object.entries(pickVariables(environment, PROXY_VARIABLES)).filter(([, value]) => value);
  if (variables.length === 0) return undefined;
  // The query of an auto-configuration URL may hold a token.
  const assignments = variables.map(([name, value]) => `${name}=${value.split("?")[0]}`).join(", ");
  const isSaved = variables.some(([name]) => process.env[name] === undefined);
  return msg("browser.proxy", assignments, isSaved);
}
