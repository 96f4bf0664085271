import type { Row } from '../row';

const COLUMNS = [
  'namespace',
  'kind',
  'name',
  'state',
  'reason',
  'summary',
  'holder',
  'since',
  'owner',
  'gates',
  'notes',
  'queue',
  'clusterQueue',
  'priority',
  'activeness',
  'created',
  'uid',
] as const;

function cell(value: string | number | null | readonly string[]): string {
  if (typeof value === 'number') return String(value);
  const text = typeof value === 'string' ? value : (value?.join(' ') ?? '');
  // A spreadsheet runs a cell that starts like a formula.
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const CSV_HEADER = `${COLUMNS.join(',')},podsRunning,podsWanted\r\n`;

export const csvLine = (row: Row) =>
  `${[...COLUMNS.map((column) => row[column]), row.pods.running, row.pods.wanted].map(cell).join(',')}\r\n`;
