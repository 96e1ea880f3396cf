// Two runs side by side.
import { parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { day, gpuName, interval, quantity, statisticOf, words } from "../lib/format.js";
import { form, heading, link, mono, note, section, stacked, table } from "../parts/basics.js";
import { claimsOf, linkOrClaim } from "../parts/claims.js";
import { rankOf, statusBadge } from "../parts/runs.js";

export function variables() {
  const runs = [parameter("a"), parameter("b")].filter(Boolean);
  return { runs, given: runs.length > 0 };
}

export function retry() {
  const field = (label, name) =>
    h(
      "label",
      label,
      h("input", {
        name,
        value: parameter(name),
        required: true,
        spellcheck: "false",
        placeholder: "Digest, run id or permalink",
      }),
    );
  return form(
    "form.fields",
    "/compare",
    field("First run", "a"),
    field("Second run", "b"),
    h("button.primary", "Compare"),
  );
}

const ROWS = [
  ["Result", ({ primary }) => stacked(h("b", quantity(primary)), statisticOf(primary), primary && interval(primary))],
  ["In its own group", (run) => link(run.comparisonGroup, rankOf(run))],
  ["Status", statusBadge],
  ["Evidence", (run) => words(run.evidenceLevel)],
  ["Implementation", (run) => linkOrClaim(run.implementation, claimsOf(run).implementation)],
  ["Workload", (run) => linkOrClaim(run.workload, claimsOf(run).workload)],
  ["Protocol", (run) => link(run.protocol)],
  ["Environment", (run) => stacked(link(run.environment), gpuName(run.environment.gpu))],
  ["Source", (run) => link(run.source)],
  ["Observed", (run) => day(run.observedAt)],
];

const verdict = (comparable) =>
  comparable
    ? h("p.callout.good", h("b", "Comparable. "), "They share a workload, protocol, environment and metric.")
    : h(
        "p.callout.warn",
        h("b", "Not comparable. "),
        "The fields below differ, so neither run can be called the faster.",
      );

function differing({ runs, differences }) {
  const value = (given) =>
    given === null ? h("small", "not given") : mono(typeof given === "string" ? given : JSON.stringify(given));
  const columns = runs.map((_, index) => [index ? "Second run" : "First run", ({ values }) => value(values[index])]);
  return (
    differences.length > 0 &&
    section(
      "What keeps them apart",
      h("div.pair", table([["Field", ({ path }) => mono(path)], ...columns], differences)),
    )
  );
}

function sideBySide({ runs }) {
  const columns = runs.map((run) => [link(run), ([, cell]) => cell(run)]);
  return section("Side by side", h("div.pair", table([["Run", ([label]) => label], ...columns], ROWS)));
}

export const render = ({ compare }) => [
  heading([], "Compare two runs"),
  retry(),
  compare?.runs.length === 2
    ? [verdict(compare.comparable), differing(compare)]
    : note("Give two runs to see whether they may be ranked together, and if not, why."),
  compare && sideBySide(compare),
];
