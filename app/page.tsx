export default function JobsRoute() {
  return <h1 className="sr-only">Jobs</h1>;
}
