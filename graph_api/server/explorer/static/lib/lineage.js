// A run's lineage, from the very nodes that its page shows and checks.

/** Pairs of linked nodes. */
export function linksOf(run) {
  const { implementation, workload, protocol, environment, comparisonGroup, source, supersededBy } = run;
  const files = run.origins.map(({ snapshot }) => snapshot);
  const own = [implementation, workload, protocol, environment, comparisonGroup, source, supersededBy, ...files];
  return [
    ...own.map((node) => [run, node]),
    [implementation, implementation.project],
    [implementation, implementation.operation],
    [workload, workload.operation],
    [environment, environment.gpu],
    ...files.map((file) => [file, file.publisher]),
    ...run.corrections.map((correction) => [correction, correction.target]),
  ].filter(([, to]) => to);
}
