import { UserError } from '@/model/errors';

/** The sandbox cannot start. The message is one line, fit to show as it is. */
export class SandboxError extends UserError {}
