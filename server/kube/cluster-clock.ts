/** The API server's clock, from its Date headers: ages and deadlines compare with timestamps that it wrote. */
export class ClusterClock {
  private offsetMs = 0;

  /** The header was written between `sentAt` and now, and cut to whole seconds. Move only as far as that proves. */
  observe(dateHeader: string | undefined, sentAt: number, receivedAt = Date.now()): void {
    const stamp = Date.parse(dateHeader ?? '');
    if (Number.isNaN(stamp)) return;
    this.offsetMs = Math.min(Math.max(this.offsetMs, stamp - receivedAt), stamp + 1000 - sentAt);
  }

  now(): number {
    return Date.now() + this.offsetMs;
  }
}
