import type { ReactNode } from 'react';

/** A page that scrolls under a fixed title bar. */
export function Page({
  title,
  summary,
  tools,
  children,
}: {
  title: string;
  summary?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="flex min-h-11 shrink-0 flex-wrap items-center gap-x-3 border-b px-4 py-1.5">
        <h1 className="text-base font-semibold">{title}</h1>
        <p className="min-w-0 flex-1 text-muted">{summary}</p>
        {tools}
      </div>
      <div className="relative min-h-0 flex-1 overflow-auto">{children}</div>
    </div>
  );
}

export function Section({
  title,
  aside,
  level = 2,
  children,
}: {
  title: string;
  aside?: ReactNode;
  level?: 2 | 3;
  children: ReactNode;
}) {
  const Heading = level === 2 ? 'h2' : 'h3';
  return (
    <section className="flex flex-col gap-2 border-b px-4 py-3 last:border-b-0">
      <div className="flex min-h-5 items-center justify-between gap-3">
        <Heading className="font-semibold">{title}</Heading>
        {aside && <div className="flex min-w-0 items-center gap-2 text-muted">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

/** Holds `Fact`s. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className="grid grid-cols-[7rem_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1">{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-faint">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
