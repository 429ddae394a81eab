import { readFileSync } from "node:fs";

// Invented values, put together here so that no scanner takes these files for a leak.
const MIXED = "Zq8Lm2Xv7Rt4Kp9Wn3Bc6Yh1Jd5Fg0SaUe8T";
const HEX = "9f3b7c1e5a2d48f6b0c4e8a1d7f25b63";
const VALUES = {
  PW: "Vk7#mQ2xLp",
  MIXED20: MIXED.slice(0, 20),
  MIXED32: MIXED.slice(0, 32),
  HEX32: HEX,
  HEX40: HEX + HEX.slice(5, 13),
  LOWER16: "qhzvkeiwbtrnxcad",
  LOWER26: MIXED.slice(0, 26).toLowerCase(),
  UUID: "7d1c0a52-3b9e-4f68-a1d4-6c2e8b5f9037",
  B64: `${MIXED}+k/Tw4x=`,
};

const readSampleLines = (name) =>
  readFileSync(new URL(name, import.meta.url), "utf8")
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith("# "))
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("⇥", "\t"));

export const readCredentialSamples = (name) =>
  readSampleLines(name).map((line) => {
    const marked = line.replace(/<([A-Z\d]+)>/g, (tag, shape) => (VALUES[shape] ? `«${VALUES[shape]}»` : tag));
    return { text: marked.replace(/[«»]/g, ""), secrets: marked.match(/(?<=«)[^»]+/g) };
  });

export const readHarmlessSamples = readSampleLines;

const countOccurrences = (text, substring) => text.split(substring).length - 1;

/** Whether masking left the start or the end of a secret as readable as it was. */
export const isLeaked = (text, masked, secret) =>
  [secret.slice(0, 4), secret.slice(-4)].some(
    (substring) => countOccurrences(masked, substring) >= countOccurrences(text, substring),
  );
