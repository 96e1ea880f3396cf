// An operation's results against one axis of its workloads, with a line for each kernel.
import { parameter, pathRef } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { FILTERS, runFilter } from "../lib/filters.js";
import { count, exactQuantity, gpuName, nameOf } from "../lib/format.js";
import { scaleOf, thinned } from "../lib/scale.js";
import { sizeOf, sweepsAlong, varyingAxes } from "../lib/sweeps.js";
import { cut, fold, heading, link, note, section, table } from "../parts/basics.js";
import { lineChart } from "../parts/charts.js";
import { gpuChoice } from "../parts/fastest.js";
import { addressForm, chips, choice, field, shapeField } from "../parts/forms.js";
import { settingsOf } from "../parts/manifests.js";
import { notHeld } from "../parts/problems.js";
import { unconfirmedBadge } from "../parts/runs.js";

const MOST_CHARTS = 12;
const MOST_LINES = 8;
const IN_THE_FORM = ["gpu", "dtype", "shape"];

export const variables = () => ({ ref: pathRef(), filter: { ...runFilter(), status: "PASSED" } });

export const retry = (gpus, axes = [], axis = parameter("axis")) => [
  addressForm("Draw", [
    choice(
      "Along",
      "axis",
      axes.map((name) => [name, name]),
      axis,
    ),
    gpuChoice(gpus),
    field("Dtype", "dtype", { placeholder: "bf16" }),
    shapeField("Only the shapes"),
  ]),
  h("p.badges", chips(FILTERS.filter((name) => !IN_THE_FORM.includes(name)))),
];

function kernelName([{ implementation, title }]) {
  const [name, project] = [implementation.name ?? title, implementation.project?.name];
  return joined([name, !name?.includes(project) && project]).join("");
}

function chart(axis, { lines, sizes, fixed, alongside }) {
  const [{ environment, protocol, workload }] = lines[0];
  const drawn = lines.slice(0, MOST_LINES);
  const scale = scaleOf(sizes);
  const ticks = scale.logarithmic ? thinned(sizes) : scale.ticks.filter(Number.isInteger);
  const isSpread = ticks
    .slice(1)
    .every((size, index) => parseFloat(scale.at(size)) - parseFloat(scale.at(ticks[index])) > 10);
  const x = { ...scale, ticks: isSpread ? ticks : scale.ticks, label: count, title: axis };
  const cell = (line) => (size) =>
    joined(line.filter((run) => sizeOf(run, axis) === size).map((run) => link(run, exactQuantity(run.primary))));
  const held = [...fixed.map(([name, size]) => `${name} = ${count(size)}`), ...settingsOf(workload)];
  return section(
    joined([gpuName(environment.gpu), ...held]).join(""),
    h(
      "small",
      joined([
        link(environment),
        link(protocol),
        alongside.length > 0 && `${alongside.join(", ")} also changes with ${axis}`,
      ]),
    ),
    lineChart(
      x,
      drawn.map((line) => ({ name: kernelName(line), points: line.map((run) => [sizeOf(run, axis), run]) })),
    ),
    drawn
      .flat()
      .filter(unconfirmedBadge)
      .map((run) => h("p.badges", unconfirmedBadge(run), link(run))),
    drawn.length === 1 && h("small", kernelName(drawn[0])),
    cut({ nodes: drawn, totalCount: lines.length }, "kernels", "These have most points."),
    fold(
      "The values",
      table([[axis, count, "number"], ...drawn.map((line) => [kernelName(line), cell(line), "number"])], sizes),
    ),
  );
}

export function render({ operation, gpus }) {
  if (!operation) return notHeld("operation");
  const { runs } = operation;
  const axes = varyingAxes(runs.nodes);
  const axis = parameter("axis") ?? axes[0];
  const sweeps = sweepsAlong(axis, runs.nodes);
  const drawn = sweeps.slice(0, MOST_CHARTS);
  return [
    heading(
      [link(operation), "Time against size"],
      joined([nameOf(operation), axis], " by "),
      note("A chart holds hardware, method and the other sizes equal. Each point is a kernel's latest ranked run."),
    ),
    retry(gpus, axes, axis),
    cut(runs, "runs", "These are the newest: narrow them to see older ones."),
    drawn.length
      ? h(
          "div.charts",
          drawn.map((sweep) => chart(axis, sweep)),
        )
      : note("No kernel's setting has ranked runs at two sizes of one axis."),
    cut({ nodes: drawn, totalCount: sweeps.length }, "charts", "Narrow them to see the others."),
  ];
}
