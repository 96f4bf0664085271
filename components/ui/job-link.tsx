import Link from 'next/link';
import { jobHref, type JobName } from '../live/urls';
import { Name } from './name';

/** Opens the job's sheet over the table. */
export function JobLink({ job }: { job: JobName }) {
  return (
    <Link
      href={jobHref(job)}
      prefetch={false}
      className="inline-flex max-w-full min-w-0 rounded-xs hover:underline"
    >
      <Name>{`${job.namespace}/${job.name}`}</Name>
    </Link>
  );
}
