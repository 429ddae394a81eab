// Chat files with a format 1 signature, which has no chat version and a checksum of the whole file. An edited file
// keeps its signature, so these can outlast the migration of the manifest.
import { renderFrontMatter } from "../../render/frontMatter.ts";
import type { ExistingFile } from "../files/existingFile.ts";
import type { FileSignature, LocatedSignature } from "../files/fileSignature.ts";
import { getGeneratedProperties } from "../files/properties.ts";
import { computeChecksum } from "../hashes.ts";

export const isFormat1Signature = ({ version }: FileSignature): boolean => !version;

/** Whether `signature` is of format 1 and has `updatedAt`, which is its only indication of the chat's version. */
export const matchesFormat1Time = (signature: FileSignature, updatedAt: number): boolean =>
  isFormat1Signature(signature) && signature.updatedAt === updatedAt;

/** Whether the checksum matches `original`, its text with `\n` line ends, or that without the user's properties. */
export function matchesFormat1Checksum(original: string, file: ExistingFile, signature: LocatedSignature): boolean {
  const { text, body, properties } = file;
  const rebuilt = properties
    ? renderFrontMatter(getGeneratedProperties(properties)) + body
    : text.slice(signature.start);
  const zeroedSignature = signature.text.replace(/[\da-f]{8}$/, "00000000");
  return [original, text, rebuilt].some(
    (candidate) => computeChecksum(candidate.replace(signature.text, zeroedSignature)) === signature.checksum,
  );
}
