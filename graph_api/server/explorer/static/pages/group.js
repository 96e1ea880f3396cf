// A comparison group: its record over time, and its ranking.
import { comparing, parameter, pathRef } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { count, counted, exactQuantity, gap, gpuName, interval, nameOf, quantity, statisticOf } from "../lib/format.js";
import { scaleOf } from "../lib/scale.js";
import { cut, facts, fold, heading, link, mono, note, section, stacked, table } from "../parts/basics.js";
import { axis, recordSteps, strip } from "../parts/charts.js";
import { claimsOf, linkOrClaim } from "../parts/claims.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { entrantOf, entrantsAmong, exclusionBadges, rankOf, unconfirmedBadge } from "../parts/runs.js";

const TIES = {
  SOURCE_NATIVE: "Source-native: only equal values tie",
  STRICT: "Strict: runs also tie when their 95% intervals meet",
};

/** A group whose workload is known only by digest has no key, so its address holds its id. */
export function variables() {
  const ref = pathRef();
  const byKey = /^(sha256:)?[0-9a-f]+(…|\.\.\.)?$/i.test(ref);
  return { ref, id: ref, byKey, after: parameter("after") };
}

const groupIn = (data) => data.comparisonGroup ?? data.node;

const result = (run) => stacked(exactQuantity(run.primary), run.primary && interval(run.primary));

function rankingOf({ ranking, leader, unit }) {
  if (!ranking.nodes.length) return note("No run is ranked.");
  const ends = ranking.nodes.flatMap(({ primary: { value, confidence95 } }) => [
    value,
    confidence95?.low,
    confidence95?.high,
  ]);
  const scale = scaleOf(ends.filter((value) => value > 0));
  const behind = (run) =>
    run.digest !== leader.digest &&
    h(
      "a",
      { href: comparing(run, leader), title: "Compare with the leader" },
      run.gapToLeader ? gap(run.gapToLeader) : "tied",
    );
  const columns = [
    ["Rank", rankOf],
    ["Implementation", entrantsAmong(ranking.nodes), "main"],
    [[h("span.unseen", "Chart"), axis(scale, unit)], (run) => strip([run], scale), "plot.wide"],
    ["Result", result, "number"],
    ["Behind", behind, "number"],
  ];
  const intervals = ranking.nodes.some(({ primary }) => primary.confidence95)
    ? "Bars and ranges are 95% intervals."
    : "The source gives no intervals.";
  return [
    note(
      `${counted(ranking.totalCount, "ranked run")}, best first. ${intervals}`,
      scale.logarithmic && " The scale is logarithmic.",
    ),
    table(columns, ranking.nodes),
    pager(ranking, { anchor: "#ranking", csv: ["ranking", (data) => groupIn(data).ranking] }),
  ];
}

function history({ recordHistory }) {
  const records = recordHistory.nodes;
  if (records.length < 2)
    return note(records.length ? ["The first record stands: ", link(records[0]), "."] : "No record yet.");
  const listed = table(
    [
      ["Set by", entrantsAmong(records), "main"],
      ["Result", result, "number"],
    ],
    records.toReversed(),
  );
  return [
    recordSteps(records),
    cut(recordHistory, "records", "These are the earliest."),
    fold(`The ${count(records.length)} records`, listed),
  ];
}

function unranked({ runs, ranking }) {
  const nodes = runs.nodes.filter(({ exclusions }) => exclusions.length);
  const totalCount = runs.totalCount - ranking.totalCount;
  const listed =
    nodes.length > 0 &&
    table(
      [
        ["Run", (run) => link(run), "main"],
        ["Why", exclusionBadges],
      ],
      nodes,
    );
  return (
    totalCount > 0 &&
    section(
      "Not ranked",
      listed,
      cut({ nodes, totalCount }, "runs", `Only the group's ${runs.nodes.length} newest are looked through.`),
    )
  );
}

export function render(data) {
  const group = groupIn(data);
  if (!group?.workload) return notHeld("comparison group");
  const { workload, environment, protocol, leader } = group;
  const claims = leader ? claimsOf(leader) : {};
  const subject = workload.operation ? nameOf(workload.operation) : (claims.operation ?? nameOf(workload));
  const about = facts([
    [
      "Leader",
      leader && joined([h("b", quantity(leader.primary)), link(leader, entrantOf(leader)), unconfirmedBadge(leader)]),
    ],
    ["Workload", linkOrClaim(workload, claims.workload)],
    ["Protocol", link(protocol)],
    ["Environment", link(environment)],
    ["Ranked by", group.metric && joined([statisticOf(group), group.metric], " ")],
    ["Ties", TIES[group.profile]],
    ["Key", mono(group.key)],
  ]);
  return [
    heading([link(workload.operation), "Comparison group"], `${subject} on ${gpuName(environment.gpu)}`),
    h("div.columns", section("The group", about), section("Record over time", history(group))),
    section("Ranking", rankingOf(group)),
    unranked(group),
  ];
}
