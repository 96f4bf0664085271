import { isRecord, record, type Json } from './fields';

/** Where people put secrets, at whatever depth a kind embeds its Pod template. */
const DROPPED = new Set(['command', 'args', 'httpHeaders']);
/** Other annotations are free text, and some hold a whole copy of the object. */
const KEPT_ANNOTATION = /^([\w.-]+\.)?(kueue\.x-k8s\.io|gatehouse\.dev|batch\.kubernetes\.io)\//;
const FREE_TEXT_ANNOTATION = /^provreq\./;

function scrub(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return value.map((item) => scrub(item, key));
  if (!isRecord(value) || key === 'fieldsV1' || key === 'labels') return value;
  const keep = (field: string) => {
    if (key === 'annotations') return KEPT_ANNOTATION.test(field) && !FREE_TEXT_ANNOTATION.test(field);
    if (key === 'env') return field === 'name';
    // A container's last words are its own output.
    if (key === 'terminated') return field !== 'message';
    if (key === 'httpGet') return field === 'port';
    if (key === 'volumes') return field === 'name';
    return !DROPPED.has(field);
  };
  return Object.fromEntries(
    Object.entries(value).flatMap(([field, inner]) => (keep(field) ? [[field, scrub(inner, field)]] : [])),
  );
}

/** The object without environment values, commands, arguments and free-text annotations. */
export const redact = (object: unknown): Json => record(scrub(object, ''));
