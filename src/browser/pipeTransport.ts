import type { Readable, Writable } from "node:stream";
import type { ConnectOverCDPTransport } from "playwright-core";

/** Returns a DevTools transport over the browser's pipes, which carry NUL-terminated JSON messages. */
export function createPipeTransport(toBrowser: Writable, fromBrowser: Readable): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void toBrowser.write(`${JSON.stringify(message)}\0`),
    // The browser shuts down normally when its pipe closes, so it also exits when dsweb is killed.
    close: () => void toBrowser.end(),
  };
  let partialMessage = "";
  fromBrowser.setEncoding("utf8").on("data", (chunk: string) => {
    const messages = chunk.split("\0");
    messages[0] = partialMessage + messages[0];
    partialMessage = messages.pop() ?? "";
    // Playwright expects the promises that one message resolves to have run before the next message comes.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message)));
  });
  fromBrowser.on("close", () => setImmediate(() => transport.onclose?.()));
  // A broken pipe also emits `close`, which is reported instead.
  for (const pipe of [toBrowser, fromBrowser]) pipe.on("error", () => {});
  return transport;
}
