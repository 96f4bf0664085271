import { useEffect, useState } from 'react';
import { LOG_LIMITS } from '@/model/api/detail';
import { request, textChunks } from '../live/api';

const MAX_CHARACTERS = 500_000;
const DRAW_EVERY_MS = 200;
const REOPEN_MS = 1000;

/** The end of a log, within what a page can draw. */
const tailOf = (text: string) =>
  text
    .slice(-MAX_CHARACTERS)
    .split('\n')
    .slice(-LOG_LIMITS.maxLines - 1)
    .join('\n');

interface Log {
  text: string;
  ended: boolean;
  error?: Error;
}

/** For a component that is keyed by `path`. */
export function useLog(path: string): Log {
  const [log, setLog] = useState<Log>({ text: '', ended: false });
  useEffect(() => {
    const reading = new AbortController();
    let text = '';
    const draw = setInterval(
      () => setLog((drawn) => (drawn.text === text ? drawn : { text, ended: false })),
      DRAW_EVERY_MS,
    );
    const end = (error?: Error) => {
      clearInterval(draw);
      if (!reading.signal.aborted) setLog({ text, ended: true, error });
    };
    // The server cuts a followed log off when its sign-in must be shown again. Asking anew does that, or tells why not.
    const read = async (): Promise<void> => {
      const response = await request(path, { signal: reading.signal }).finally(() => (text = ''));
      try {
        for await (const chunk of textChunks(response)) text = tailOf(text + chunk);
      } catch {
        await new Promise((resolve) => setTimeout(resolve, REOPEN_MS));
        return read();
      }
    };
    read().then(() => end(), end);
    return () => reading.abort();
  }, [path]);
  return log;
}
