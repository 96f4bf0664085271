import type { OwnerLine } from '@/model/api/owners';
import type { Filter } from '@/model/api/query';

/** The jobs that `neverPickedUp` counts. */
export const silentJobs = ({ name }: OwnerLine): Filter => ({ owner: [name], reason: ['owner-silent'] });
