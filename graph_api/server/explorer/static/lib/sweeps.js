// Sorts an operation's runs into charts of value against one axis. A chart holds all else equal.
import { canonical } from "./merkle.js";

const axesOf = (run) => run.workload.manifest?.spec.axes ?? {};

/** The axes that take several sizes, those with most first. */
export function varyingAxes(runs) {
  const sizes = Map.groupBy(
    runs.flatMap((run) => Object.entries(axesOf(run))),
    ([name]) => name,
  );
  return [...sizes]
    .map(([name, pairs]) => [name, new Set(pairs.map(([, size]) => size)).size])
    .filter(([, distinct]) => distinct > 1)
    .sort((a, b) => b[1] - a[1])
    .map(([name]) => name);
}

/** All that must be equal in one chart, but for the axes. */
function setting({ workload, protocol, environment, primary }) {
  const { tensors = {}, scalars, correctness } = workload.manifest.spec;
  const dtypes = Object.entries(tensors).map(([name, { dtype }]) => [name, dtype]);
  const measured = [primary.metric, primary.statistic, primary.unit];
  return canonical([protocol.digest, environment.digest, measured, dtypes, scalars, correctness]);
}

const kernelOf = ({ implementation: { name, digest, project } }) => canonical([name ?? digest, project?.name]);

/** `runs` are newest first, and a kernel's point on a workload is its newest. */
function linesOf(runs, axis) {
  return [...Map.groupBy(runs, kernelOf).values()]
    .map((all) => [...Map.groupBy(all, ({ workload }) => workload.digest).values()].map(([newest]) => newest))
    .map((points) => points.toSorted((a, b) => axesOf(a)[axis] - axesOf(b)[axis]))
    .sort((a, b) => b.length - a.length || kernelOf(a[0]).localeCompare(kernelOf(b[0])));
}

/** Each sweep has its `lines` of runs, the axes that are `fixed` in it, and those that grow `alongside`. */
export function sweepsAlong(axis, runs) {
  const drawn = runs.filter((run) => run.rank && axis in axesOf(run));
  const sweeps = [...Map.groupBy(drawn, setting).values()].flatMap((alike) => {
    const bySize = [...Map.groupBy(alike, (run) => axesOf(run)[axis]).values()];
    const others = varyingAxes(alike).filter((name) => name !== axis);
    const alongside = others.filter((name) => bySize.every((each) => !varyingAxes(each).includes(name)));
    const fixed = (run) => Object.entries(axesOf(run)).filter(([name]) => name !== axis && !alongside.includes(name));
    return [...Map.groupBy(alike, (run) => canonical(fixed(run))).values()].map((each) => ({
      lines: linesOf(each, axis),
      sizes: [...new Set(each.map((run) => axesOf(run)[axis]))].sort((a, b) => a - b),
      fixed: fixed(each[0]),
      alongside,
    }));
  });
  return sweeps.filter(({ sizes }) => sizes.length > 1).sort((a, b) => b.lines.flat().length - a.lines.flat().length);
}

export const sizeOf = (run, axis) => axesOf(run)[axis];
