const MEGABYTE = 1_000_000;

/** Each limit is far above the values in real exports, and bounds the resources that a malicious or corrupt file can use. */
export const LIMITS = {
  /** The largest real chat that we know of is 18 MB. */
  chatBytes: 128 * MEGABYTE,
  jsonNesting: 200,
  zipNesting: 4,
  directoryNesting: 12,
  filesInExport: 500_000,
  /** Chat text shrinks about sixfold. A zip may unpack to this many times its size, or to `chatBytes` if that is more. */
  zipRatio: 200,
  unreadableChats: 1000,
};
