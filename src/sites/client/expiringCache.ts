const TIME_TO_LIVE_MS = 5 * 60_000;

/** Values that a site's client reuses between calls. Each expires `TIME_TO_LIVE_MS` after it is set. */
export class ExpiringCache {
  readonly #entries = new Map<string, { value: unknown; expiresAt: number }>();

  get<Value>(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.expiresAt > Date.now() ? (entry.value as Value) : undefined;
  }

  set(key: string, value: unknown): void {
    this.#entries.set(key, { value, expiresAt: Date.now() + TIME_TO_LIVE_MS });
  }

  clear(): void {
    this.#entries.clear();
  }
}
