import { type Filter, filterParams } from '@/model/api/query';
import type { RowRef } from '@/model/row';

export type JobName = Omit<RowRef, 'uid'>;

/**
 * For `fetch`, forms and plain anchors; `Link` and the router add the base path themselves.
 * The server substitutes the base path in the built code, so only ever concatenate it.
 */
export const withBase = (path: string) => `${process.env.NEXT_PUBLIC_BASE_PATH}${path}`;

export const apiUrl = (path: string) => withBase(`/api/v1${path}`);

/** `namespace/kind/name`, as the page's URL and the stream name a job. */
export const jobKey = ({ namespace, kind, name }: JobName) => `${namespace}/${kind}/${name}`;

export const jobApiPath = ({ namespace, kind, name }: JobName) =>
  `/jobs/${[namespace, kind, name].map(encodeURIComponent).join('/')}`;

/** For `Link`: the table with this filter. */
export const jobsHref = (filter: Filter) => `/?${filterParams(filter).toString()}`;

/** For `Link`: the table with this job's sheet open. */
export const jobHref = (job: JobName) => `/?job=${encodeURIComponent(jobKey(job)).replaceAll('%2F', '/')}`;
