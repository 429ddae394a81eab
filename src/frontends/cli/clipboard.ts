import { spawn } from "node:child_process";
import { once } from "node:events";
import { msg } from "../../i18n/msg.ts";
import { DswebError, getErrorMessage } from "../../shared/errors.ts";

/** Reads stdin as UTF-8, since an argument has a size limit and `$input` is decoded with the system code page. */
const SET_CLIPBOARD_SCRIPT =
  "Set-Clipboard -Value ([IO.StreamReader]::new([Console]::OpenStandardInput(), [Text.Encoding]::UTF8).ReadToEnd())";

/** Under WSL clipboardy pipes UTF-8 to clip.exe, which garbles Chinese. */
async function copyWithPowerShell(text: string): Promise<void> {
  const shell = spawn("powershell.exe", ["-NoProfile", "-NonInteractive", "-Command", SET_CLIPBOARD_SCRIPT], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A failed write is reported through the exit code.
  shell.stdin.on("error", () => {}).end(text);
  const [exitCode] = await once(shell, "close");
  if (exitCode !== 0) throw new DswebError("unavailable", msg("deliver.powershellFailed", exitCode));
}

export async function copyToClipboard(text: string): Promise<void> {
  const { WSL_DISTRO_NAME, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform === "linux") {
    if (WSL_DISTRO_NAME) return copyWithPowerShell(text);
    // Without a display, clipboardy would wrongly advise installing xsel.
    if (!DISPLAY && !WAYLAND_DISPLAY) throw new DswebError("unavailable", msg("deliver.noDisplay"));
  }
  await (await import("clipboardy")).default.write(text).catch((cause: unknown) => {
    // The first line of the message is the cause, and the rest is the clipboard program's output.
    const [reason = ""] = getErrorMessage(cause).split("\n", 1);
    throw new DswebError("unavailable", msg("deliver.helperFailed", reason), undefined, { cause });
  });
}
