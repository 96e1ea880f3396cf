// Two runs side by side.
import { parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { betterIn, day, exactQuantity, gpuName, interval, statisticOf, times, words } from "../lib/format.js";
import { button, callout, link, mono, note, section, stacked, table } from "../parts/basics.js";
import { claimsOf, linkOrClaim } from "../parts/claims.js";
import { comparisonHeading, intervalsMeet, speedupAddress } from "../parts/comparing.js";
import { addressForm, field } from "../parts/forms.js";
import { entrantOf, rankOf, statusBadge, unconfirmedBadge } from "../parts/runs.js";

const SIDES = ["first", "second"];

export function variables() {
  const runs = [parameter("a"), parameter("b")].filter(Boolean);
  return { runs, given: runs.length > 0 };
}

export function retry() {
  const ref = { required: true, placeholder: "Digest, run id or permalink" };
  return addressForm("Compare", [field("First run", "a", ref), field("Second run", "b", ref)]);
}

const ROWS = [
  [
    "Result",
    ({ primary }) => stacked(h("b", exactQuantity(primary)), statisticOf(primary), primary && interval(primary)),
  ],
  ["In its own group", (run) => link(run.comparisonGroup, rankOf(run))],
  ["Status", statusBadge],
  ["Evidence", (run) => words(run.evidenceLevel)],
  ["Implementation", (run) => linkOrClaim(run.implementation, claimsOf(run).implementation)],
  ["Workload", (run) => linkOrClaim(run.workload, claimsOf(run).workload)],
  ["Protocol", (run) => link(run.protocol)],
  ["Environment", (run) => stacked(link(run.environment), gpuName(run.environment.gpu))],
  ["Source", (run) => link(run.source) ?? unconfirmedBadge(run)],
  ["Observed", (run) => day(run.observedAt)],
];

/** Why a difference between comparable runs may or may not be relied on. */
function noise(runs) {
  const meet = intervalsMeet(runs);
  if (meet === undefined) return ["warn", "Without a 95% interval for both, how much of this is noise is not known."];
  if (meet) return ["warn", "Their 95% intervals meet, so the difference may be noise. Do not rely on it."];
  return ["good", "Their 95% intervals do not meet, so the difference is beyond the noise."];
}

function whyNoRatio(runs) {
  const unranked = runs.map(
    ({ exclusions }, index) =>
      exclusions.length > 0 &&
      h("p", `The ${SIDES[index]} run is not ranked: ${exclusions.map(words).join(", ").toLowerCase()}.`),
  );
  return unranked.some(Boolean) ? unranked : h("p", "They did different work, or measured different things.");
}

function verdict({ runs, comparable, ratios: [, ratio] }) {
  if (!ratio || runs.some(({ exclusions }) => exclusions.length))
    return callout("warn", "Neither can be called the faster", whyNoRatio(runs));
  const ahead = ratio > 1 ? 1 : 0;
  const result =
    ratio === 1
      ? "They have the same result"
      : `The ${SIDES[ahead]} run, ${entrantOf(runs[ahead])}, is ${times(Math.max(ratio, 1 / ratio))} ${betterIn(runs[0].primary.unit)}`;
  const unconfirmed = runs.some(unconfirmedBadge) && h("p", "A run here names a source that has not confirmed it.");
  if (!comparable)
    return callout(
      "warn",
      `${result}, but they are not comparable`,
      h("p", "The fields below differ, so do not rely on this to judge the kernels."),
      unconfirmed,
    );
  const [tone, reliance] = noise(runs);
  return callout(
    unconfirmed ? "warn" : tone,
    result,
    h("p", "They are comparable: they share a workload, protocol, environment and metric. ", reliance),
    unconfirmed,
  );
}

function wider({ runs }) {
  const sides = (of) => runs.map(({ implementation }) => of(implementation));
  const kinds = {
    project: sides(({ project }) => project?.slug),
    kernel: sides(({ name }) => name),
    commit: sides(({ commit }) => commit),
  };
  const isOneKernel = kinds.kernel[0] === kinds.kernel[1];
  const offered = Object.entries(kinds).filter(([by, [a, b]]) => a && b && a !== b && (by !== "commit" || isOneKernel));
  return h(
    "p.badges",
    offered.map(([by, [a, b]]) => button(speedupAddress(by, a, b), `Compare their ${by}s on all workloads`)),
  );
}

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
  comparisonHeading(),
  retry(),
  compare?.runs.length === 2
    ? [verdict(compare), wider(compare), differing(compare)]
    : note("Give two runs to see which is faster, and whether that may be relied on."),
  compare && sideBySide(compare),
];
