// Charts of runs. A table holds the same values as text, so the dots stay out of the tab order.
import { addressOf } from "../lib/addresses.js";
import { h, svg } from "../lib/dom.js";
import { day, exactQuantity, nameOf, quantity } from "../lib/format.js";
import { scaleOf } from "../lib/scale.js";

const FAN = [50, 32, 68, 14, 86];

function dot(run, cx, cy, isBest) {
  const label = `${quantity(run.primary)} · ${nameOf(run)} · ${day(run.observedAt)}`;
  return svg(
    "a",
    { href: addressOf(run), tabindex: -1 },
    svg("title", label),
    svg(isBest ? "circle.best" : "circle", { cx, cy, r: isBest ? 5 : 4 }),
  );
}

const across = (selector, x1, x2, y) => svg(selector, { x1, x2, y1: y, y2: y });
const upright = (selector, x, y1, y2) => svg(selector, { x1: x, x2: x, y1, y2 });

export function axis(scale, unit) {
  const labels = scale.ticks.map((value) =>
    svg("text", { x: scale.at(value), y: 13, "text-anchor": "middle" }, exactQuantity({ value, unit })),
  );
  return svg("svg.chart.axis", { "aria-hidden": "true" }, labels);
}

/** Runs as dots, each with its 95% interval if it has one. They fan out from the middle, so that close ones show. */
export function strip(runs, scale) {
  const marks = runs.map((run, index) => {
    const { value, confidence95: range } = run.primary;
    const y = `${FAN[index % FAN.length]}%`;
    return [
      range && across("line.interval", scale.at(range.low), scale.at(range.high), y),
      dot(run, scale.at(value), y, run.rank === 1),
    ];
  });
  return svg(
    "svg.chart.strip",
    { "aria-hidden": "true" },
    scale.ticks.map((value) => upright("line.grid", scale.at(value), 0, "100%")),
    marks.reverse(),
  );
}

/** The best value so far, as steps. */
export function recordSteps(records) {
  const times = records.map(({ observedAt }) => Date.parse(observedAt));
  const span = times.at(-1) - times[0];
  const xs = times.map((time) => `${span ? 2 + (94 * (time - times[0])) / span : 50}%`);
  const scale = scaleOf(
    records.map(({ primary }) => primary.value),
    86,
    6,
  );
  const ys = records.map(({ primary }) => scale.at(primary.value));
  const { unit } = records[0].primary;
  const chart = svg(
    "svg.chart.steps",
    { "aria-hidden": "true" },
    scale.ticks.map((value) => [
      across("line.grid", 0, "100%", scale.at(value)),
      svg("text", { x: -8, y: scale.at(value), dy: 4, "text-anchor": "end" }, exactQuantity({ value, unit })),
    ]),
    xs.map((x, index) => [
      across("line.step", x, xs[index + 1] ?? "100%", ys[index]),
      index > 0 && upright("line.step", x, ys[index - 1], ys[index]),
    ]),
    records.map((run, index) => dot(run, xs[index], ys[index], index === records.length - 1)),
    svg("text", { x: 0, y: "99%" }, day(records[0].observedAt)),
    svg("text", { x: "100%", y: "99%", "text-anchor": "end" }, day(records.at(-1).observedAt)),
  );
  return h("figure.card", chart, scale.logarithmic && h("figcaption", "Logarithmic scale"));
}
