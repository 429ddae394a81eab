// The build replaces these exports with their values, so that `--help` and the tool descriptions load no parser.
import { LIVE_SITES } from "./registry.ts";

/** The first is the default site. */
export const LIVE_SITE_IDS = LIVE_SITES.map(({ id }) => id);
export const LIVE_SITE_DISPLAY_NAMES = LIVE_SITES.map(({ displayName }) => displayName);
