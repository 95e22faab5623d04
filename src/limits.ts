/** Input past these is refused before any work is spent on it. */
export const LIMITS = {
  picturePixels: 1_000_000_000,
  /** Decoders hold many rows at once. */
  pictureSide: 300_000,
  sidecarBytes: 16 * 1024 * 1024,
  uploadBytes: 200 * 1024 * 1024,
  /** The options of one HTTP request, as JSON. */
  requestBytes: 16 * 1024 * 1024,
  /** A picture is held in memory while keywords are put into it. */
  embeddingBytes: 1024 * 1024 * 1024,
  keywordCharacters: 1_000,
  /** Each keyword carries its ancestors, so depth multiplies memory. */
  keywordLevels: 100,
  /** From one source. Each new one must be embedded. */
  keywordsOfPicture: 10_000,
  queryCharacters: 10_000,
} as const;
