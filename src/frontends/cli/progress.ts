import { formatLocalized } from "../../i18n/language.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import type { Progress } from "../../operations/export/exportContext.ts";

// @clack/prompts' bar takes over the keyboard and exits with 0 on Ctrl+C, which would skip saving the manifest.

const BAR_COLUMNS = 24;
const REDRAW_INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

function describeRemainingTime(milliseconds: number): Msg {
  const seconds = Math.ceil(milliseconds / 1000);
  return seconds < 90 ? msg("archive.secondsLeft", seconds) : msg("archive.minutesLeft", Math.round(seconds / 60));
}

/** Returns a progress bar on stderr, which is drawn only if stderr is a terminal. */
export function createProgressBar(): { show(progress: Progress): void; clear(): void } {
  let [startedAt, drawnAt] = [0, -Infinity];
  const drawLine = (text: string): boolean => process.stderr.isTTY && process.stderr.write(CLEAR_LINE + text);
  return {
    show({ done, total }) {
      const now = performance.now();
      startedAt ||= now;
      if (now - drawnAt < REDRAW_INTERVAL_MS) return;
      drawnAt = now;
      if (total === undefined) return void drawLine(formatLocalized(msg("archive.chatsRead", done)));
      const bar = "█".repeat(Math.floor((BAR_COLUMNS * done) / total)).padEnd(BAR_COLUMNS, "░");
      const remainingTime = done > 1 ? describeRemainingTime(((now - startedAt) / done) * (total - done)) : "";
      drawLine(`${bar} ${formatLocalized(msg("archive.progress", done, total, remainingTime))}`);
    },
    clear: () => void drawLine(""),
  };
}
