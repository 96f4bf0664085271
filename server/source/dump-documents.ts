/** Turns a file's bytes into JSON or YAML documents, within limits. */
import { CORE_SCHEMA, YAMLException, loadAll } from 'js-yaml';
import { UserError, firstLine } from '@/model/errors';

export const DUMP_LIMITS = { bytes: 500 * 2 ** 20, depth: 100, aliasGrowth: 10 };

const tooDeep = () => new UserError(`it is nested more than ${DUMP_LIMITS.depth} levels deep`);

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** `kubectl get -o json >> file` leaves several documents in a row, which `JSON.parse` does not take. */
function jsonDocuments(text: string): unknown[] {
  const documents: unknown[] = [];
  let depth = 0;
  let start = 0;
  const parse = (end: number) => {
    try {
      documents.push(JSON.parse(text.slice(start, end).replace(/^\s*---/, '')));
    } catch (error) {
      throw new UserError(`it is not valid JSON: ${firstLine(error).slice(0, 200)}`);
    }
    start = end;
  };
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '"') index = endOfString(text, index);
    else if ((char === '{' || char === '[') && ++depth > DUMP_LIMITS.depth) throw tooDeep();
    else if ((char === '}' || char === ']') && --depth === 0) parse(index + 1);
  }
  if (depth > 0) throw new UserError('it is cut off: the JSON ends in the middle of an object');
  if (text.slice(start).trim()) parse(text.length);
  return documents;
}

/** Aliases cost nothing to parse, but a few can stand for billions of values. */
function checkExpansion(documents: unknown, budget: number): void {
  const visit = (value: unknown, depth: number) => {
    if (--budget < 0)
      throw new UserError(`its YAML aliases expand to more than ${DUMP_LIMITS.aliasGrowth} times its size`);
    if (typeof value === 'string') budget -= value.length;
    if (typeof value !== 'object' || value === null) return;
    if (depth > DUMP_LIMITS.depth) throw tooDeep();
    for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(documents, 0);
}

function yamlDocuments(text: string): unknown[] {
  let documents: unknown[];
  try {
    documents = loadAll(text, undefined, { schema: CORE_SCHEMA });
  } catch (error) {
    if (!(error instanceof YAMLException) || /nesting/i.test(error.reason)) throw tooDeep();
    if (/end of the stream/.test(error.reason))
      throw new UserError('it is cut off: the YAML ends in the middle of a value');
    const repeated = /duplicated mapping key/.test(error.reason)
      ? ' (put a line "---" between documents)'
      : '';
    throw new UserError(`it is not valid YAML at line ${error.mark.line + 1}: ${error.reason}${repeated}`);
  }
  if (text.includes('*')) checkExpansion(documents, text.length * DUMP_LIMITS.aliasGrowth + 1e6);
  return documents;
}

export function documentsIn(bytes: Uint8Array): unknown[] {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    text = '\0';
  }
  if (text.includes('\0')) {
    throw new UserError(
      'it is not UTF-8 text. If it is UTF-16, as Windows PowerShell writes with ">", save it as UTF-8; if it is compressed, unpack it',
    );
  }
  if (!text.trim()) throw new UserError('it is empty');
  if (/^\s*(NAMESPACE|NAME)[ \t]+[A-Z]/.test(text)) {
    throw new UserError('it is a table from kubectl. Run "kubectl get" again with -o json or -o yaml');
  }
  return /^\s*[{[]/.test(text) ? jsonDocuments(text) : yamlDocuments(text);
}
