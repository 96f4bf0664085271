import { at, text } from '@/model/objects/fields';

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

/** A connection that stayed open and sent nothing. Nobody can tell when it died. */
export class SilenceError extends Error {
  constructor() {
    super('the connection went silent');
  }
}

/** The server had closed a kept-alive connection just as we used it. */
export class ClosedSocketError extends KubeError {}

export const hasStatus = (error: unknown, ...statuses: number[]): error is KubeError =>
  error instanceof KubeError && statuses.includes(error.status);

/** For `.catch`: a missing object is `undefined`. */
export function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

/** The body is a Status from the API server, but plain text from its rate limiter or a proxy. */
export function refusal(status: number, body: string, retryAfter?: string): KubeError {
  // A proxy's error page says nothing that its status does not.
  let message = /^\s*</.test(body) ? '' : body.trim().slice(0, 300);
  try {
    message = text(at(JSON.parse(body), 'message')) ?? message;
  } catch {
    // Keep the text.
  }
  return new KubeError(status, message || `HTTP ${status}`, Number(retryAfter) * 1000 || undefined);
}
