// Charts of runs. A table holds the same values as text, so the dots stay out of the tab order.
import { addressOf } from "../lib/addresses.js";
import { h, joined, svg } from "../lib/dom.js";
import { day, exactQuantity, nameOf, number, quantity, statisticOf } from "../lib/format.js";
import { placeScale, ratioScale, scaleOf, timeScale, UPWARD } from "../lib/scale.js";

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

const inUnit = (scale, unit) => ({ ...scale, label: (value) => exactQuantity({ value, unit }) });
const asRatios = (scale) => ({ ...scale, label: (value) => `${number(value, 3)}×` });

/** On a phone, a crowded axis shows every other label. */
const labelsAlong = ({ ticks, at, label }, y, dy) =>
  ticks.map((value, index) =>
    svg(
      ticks.length > 4 && index % 2 ? "text.wide" : "text",
      { x: at(value), y, dy, "text-anchor": "middle" },
      label(value),
    ),
  );

export const axis = (scale, unit) =>
  svg("svg.chart.axis", { "aria-hidden": "true" }, labelsAlong(inUnit(scale, unit), 0, 13));

const withGrid = (scale, ...marks) =>
  svg(
    "svg.chart.strip",
    { "aria-hidden": "true" },
    scale.ticks.map((value) => upright("line.grid", scale.at(value), 0, "100%")),
    marks,
  );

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
  return withGrid(scale, marks.reverse());
}

/** `x` and `y` are scales with a `label` for each tick and a `title`. */
function plot(x, y, marks, legend) {
  const titled = ({ title, logarithmic }) => joined([title, logarithmic && "logarithmic"]);
  const chart = svg(
    "svg.chart.area",
    { "aria-hidden": "true" },
    y.ticks.map((value) => [
      across("line.grid", 0, "100%", y.at(value)),
      svg("text.y", { x: -8, y: y.at(value), dy: 4, "text-anchor": "end" }, y.label(value)),
    ]),
    x.ticks.map((value) => upright("line.grid", x.at(value), 0, "100%")),
    svg("g.x", labelsAlong(x, "100%", 16)),
    marks,
  );
  return h("figure.card", h("small", titled(y)), chart, h("figcaption", titled(x)), legend);
}

/** The upright axis for these runs' values and intervals. */
function valueAxis(runs) {
  const { metric, unit } = runs[0].primary;
  const ends = runs.flatMap(({ primary: { value, confidence95: range } }) => [value, range?.low, range?.high]);
  const title = [statisticOf(runs[0].primary), metric].filter(Boolean).join(" ");
  return {
    ...inUnit(
      scaleOf(
        ends.filter((value) => value > 0),
        UPWARD,
      ),
      unit,
    ),
    title,
  };
}

/** The best value so far, as steps. */
export function recordSteps(records) {
  const times = records.map(({ observedAt }) => Date.parse(observedAt));
  const [x, y] = [{ ...timeScale(times), title: "observed, UTC" }, valueAxis(records)];
  const [xs, ys] = [times.map(x.at), records.map(({ primary }) => y.at(primary.value))];
  return plot(x, y, [
    xs.map((at, index) => [
      across("line.step", at, xs[index + 1] ?? "100%", ys[index]),
      index > 0 && upright("line.step", at, ys[index - 1], ys[index]),
    ]),
    records.map((run, index) => dot(run, xs[index], ys[index], index === records.length - 1)),
  ]);
}

/** Each line is `{ name, points }`, and each point `[value along x, run]`. */
export function lineChart(x, lines) {
  const y = valueAxis(lines.flatMap(({ points }) => points.map(([, run]) => run)));
  const drawn = lines.map(({ points }, series) => {
    const places = points.map(([along, run]) => [x.at(along), y.at(run.primary.value)]);
    return svg(
      `g.series.s${series}`,
      places
        .slice(1)
        .map(([x2, y2], index) => svg("line.step", { x1: places[index][0], y1: places[index][1], x2, y2 })),
      points.map(([, run], index) => {
        const range = run.primary.confidence95;
        return [
          range && upright("line.interval", places[index][0], y.at(range.low), y.at(range.high)),
          dot(run, ...places[index]),
        ];
      }),
    );
  });
  const legend =
    lines.length > 1 &&
    h(
      "ul.legend",
      lines.map(({ name }, series) => h(`li.s${series}`, name)),
    );
  return plot(x, y, drawn, legend);
}

/** A bar from 1 for each ratio, in the order given. */
export function ratioBars(ratios, title) {
  const y = { ...asRatios(ratioScale(ratios, UPWARD)), title };
  const x = { ...placeScale(ratios.length), label: (index) => String(index + 1), title: "pairs, from worst to best" };
  const width = `${Math.min(60 / ratios.length, 2.5)}%`;
  const bars = ratios.map((ratio, index) =>
    svg(
      ratio < 1 ? "line.bar.bad" : "line.bar.good",
      { x1: x.at(index), x2: x.at(index), y1: y.at(1), y2: y.at(ratio), "stroke-width": width },
      svg("title", y.label(ratio)),
    ),
  );
  return plot(x, y, [bars, across("line.level", 0, "100%", y.at(1))]);
}
