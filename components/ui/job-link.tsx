import Link from 'next/link';
import { jobHref, type JobName } from '../live/urls';
import { Name } from './name';

/** Opens the job's sheet over the table. */
export function JobLink({ job }: { job: JobName }) {
  const name = `${job.namespace}/${job.name}`;
  return (
    <Link
      href={jobHref(job)}
      prefetch={false}
      aria-label={name}
      className="inline-flex max-w-full min-w-0 rounded-xs hover:underline"
    >
      <Name>{name}</Name>
    </Link>
  );
}
