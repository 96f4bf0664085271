/** A fault that the user can mend. Shown as its message alone, never with a stack trace. */
export class UserError extends Error {}

export function firstLine(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.trim().split('\n', 1)[0] ?? '';
}
