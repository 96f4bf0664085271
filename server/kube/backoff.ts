/** Doubling delays with jitter, so that replicas do not return in step. */
export class Backoff {
  private failures = 0;

  constructor(
    private readonly firstMs = 250,
    private readonly maxMs = 10_000,
  ) {}

  next(): number {
    return Math.min(this.firstMs * 2 ** this.failures++, this.maxMs) * (0.75 + Math.random() / 4);
  }

  reset(): void {
    this.failures = 0;
  }
}
