import type { Problem } from '@/model/api/stream';
import { apiUrl } from './urls';

export class ApiError extends Error {
  /** 0 where no answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const SIGNED_OUT = 'Your session has ended. Sign in again.';

/** Aborts on the first 401. From then on this tab sends nothing. */
const session = new AbortController();
export const sessionEnded = session.signal;

async function refusalOf(response: Response): Promise<ApiError> {
  const problem = (await response.json().catch(() => null)) as Partial<Problem> | null;
  return new ApiError(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

/** A path under `/api/v1`. Throws `ApiError` for anything but a 2xx. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  if (sessionEnded.aborted) throw new ApiError(401, SIGNED_OUT);
  const response = await fetch(apiUrl(path), { cache: 'no-store', ...init }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError(0, 'The Gatehouse server cannot be reached.');
  });
  if (response.status === 401) session.abort();
  if (!response.ok) throw await refusalOf(response);
  return response;
}

export async function getJson<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await (await request(path, { signal })).json()) as T;
}

export async function postJson<T>(path: string, body: unknown, signal?: AbortSignal): Promise<T> {
  const headers = { 'Content-Type': 'application/json' };
  const response = await request(path, { method: 'POST', headers, body: JSON.stringify(body), signal });
  return (await response.json()) as T;
}

export async function* textChunks(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read())
    yield chunk.value;
}
