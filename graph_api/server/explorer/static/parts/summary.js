// The three figures at the top of a run's page.
import { comparing, viewOf } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { count, day, gap, gpuName, interval, number, scaled, statisticOf, words } from "../lib/format.js";
import { link } from "./basics.js";

function result({ primary, baseline }) {
  if (!primary) return h("div", h("small", "Primary measurement"), h("p.figure", "None"));
  const [value, unit] = scaled(primary.value, primary.unit);
  const basis = primary.sampleCount
    ? `${statisticOf(primary) ?? "value"} of ${count(primary.sampleCount)}`
    : statisticOf(primary);
  const details = [
    basis,
    primary.confidence95 && `95% interval ${interval(primary)}`,
    baseline?.speedup && `${number(baseline.speedup, 3)}× reference`,
  ];
  return h(
    "div",
    h("small", words(primary.metric)),
    h("p.figure", value, h("span", ` ${unit}`)),
    h("small", joined(details)),
  );
}

function standing(run, claims) {
  const { comparisonGroup: group, rank } = run;
  const { leader } = group;
  const other = leader && leader.digest !== run.digest ? leader : undefined;
  const place = rank
    ? [`#${count(rank)}`, h("span", ` of ${count(group.ranking.totalCount)} held here`)]
    : "Not ranked";
  const details = [
    claims.rank && h("a", { href: "#what-the-source-claimed" }, `Its page claimed #${claims.rank}`),
    link(group, "Ranking"),
    run.gapToLeader > 0 && `${gap(run.gapToLeader)} against the best`,
    h("a", { href: comparing(run, other) }, other ? "Compare with #1" : "Compare"),
    run.implementation.revisions.totalCount > 1 && h("a", { href: viewOf("history", run) }, "Over its commits"),
  ];
  return h(
    "div",
    h("small", `The server's rank in its ${group.profile === "STRICT" ? "strict" : "source-native"} group`),
    h("p.figure", place),
    h("small", joined(details)),
  );
}

const hardware = ({ environment, observedAt, source }) =>
  h(
    "div",
    h("small", "Measured on"),
    h("p.figure.name", gpuName(environment.gpu)),
    h("small", joined([day(observedAt), link(source)])),
  );

export const summary = (run, claims, isSound) =>
  h(isSound ? "div.summary" : "div.summary.unsound", result(run), standing(run, claims), hardware(run));
