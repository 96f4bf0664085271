const WIDTHS = ['62%', '48%', '70%', '55%', '40%'];

/** Still, and as tall as the rows that it stands for. */
export function SkeletonRows({ rows = 8 }: { rows?: number }) {
  return (
    <div aria-busy>
      <span className="sr-only">Loading</span>
      {Array.from({ length: rows }, (_, index) => (
        <div key={index} className="flex h-8 items-center gap-6 border-b px-4">
          <span className="h-2 w-16 rounded-full bg-hover" />
          <span className="h-2 rounded-full bg-hover" style={{ width: WIDTHS[index % WIDTHS.length] }} />
        </div>
      ))}
    </div>
  );
}
