import { useSyncExternalStore } from "react";
import { en } from "./strings/en.ts";
import { zh } from "./strings/zh.ts";

export type Strings = typeof en;

/** Every DSH release sets `<html lang>` to its UI language, so no version-specific service is needed. */
export const getStrings = (): Strings => (document.documentElement.lang.startsWith("zh") ? zh : en);

function watchLanguage(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["lang"] });
  return () => observer.disconnect();
}

export const useStrings = (): Strings => useSyncExternalStore(watchLanguage, getStrings);
