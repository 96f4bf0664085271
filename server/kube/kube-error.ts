/** A request that the API server refused (`status` is its HTTP code) or never answered (`status` is 0). */
export class KubeError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is KubeError =>
  error instanceof KubeError && statuses.includes(error.status);

/** For `.catch`: a missing object is `undefined`. */
export function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** The body is a Status from the API server, but plain text from its rate limiter or a proxy. */
export function refusal(status: number, body: string, retryAfter?: string): KubeError {
  let message = body.trim().slice(0, 300);
  try {
    message = (JSON.parse(body) as { message?: string }).message ?? message;
  } catch {
    // Keep the text.
  }
  return new KubeError(status, message || `HTTP ${status}`, Number(retryAfter) * 1000 || undefined);
}
