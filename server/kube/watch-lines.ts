import type { Readable } from 'node:stream';

/** Calls `onLine` for each whole line. A last line that was cut short is dropped, never delivered. */
export async function readLines(body: Readable, onLine: (line: string) => void): Promise<void> {
  let unfinished = '';
  for await (const chunk of body.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.trim()) onLine(line);
  }
  if (unfinished.trim()) throw new Error('The watch was cut in the middle of an event');
}
