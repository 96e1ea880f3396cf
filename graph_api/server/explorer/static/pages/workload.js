// A workload across GPUs: a lane for each comparison group, and a chart for each metric.
import { parameter, pathRef } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { count, gpuName, nameOf, quantity, statisticOf } from "../lib/format.js";
import { scaleOf } from "../lib/scale.js";
import { cut, facts, heading, link, manifestFold, mono, note, section } from "../parts/basics.js";
import { axis, strip } from "../parts/charts.js";
import { claimed, claimsOf } from "../parts/claims.js";
import { onlyDigest, workloadRows } from "../parts/manifests.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { entrantLine } from "../parts/runs.js";

export const variables = () => ({ ref: pathRef(), after: parameter("after") });

const gpuOf = (group) => gpuName(group.environment.gpu);

const leaderRows = ({ ranking, ...group }) => [{ ...group, ranked: ranking.totalCount }];

function lane(group, scale) {
  const {
    leader,
    ranking: { nodes, totalCount },
  } = group;
  const shown =
    totalCount > nodes.length ? `best ${nodes.length} of ${count(totalCount)} drawn` : `${totalCount} ranked`;
  return h(
    "div.lane",
    h("div", link(group, gpuOf(group)), h("small", nameOf(group.environment)), h("small", nameOf(group.protocol))),
    strip(nodes, scale),
    h(
      "div.number",
      link(leader, quantity(leader.primary)),
      entrantLine(leader),
      h("small", joined([statisticOf(group), shown])),
    ),
  );
}

function chart(groups) {
  const { metric, unit } = groups[0];
  const scale = scaleOf(groups.flatMap(({ ranking }) => ranking.nodes.map(({ primary }) => primary.value)));
  const lanes = groups.toSorted((a, b) => gpuOf(a).localeCompare(gpuOf(b))).map((group) => lane(group, scale));
  return h(
    "figure.lanes",
    lanes.map((each, index) => [index > 0 && h("p.apart", "not comparable"), each]),
    h("div.lane.scale", h("small", joined([metric, scale.logarithmic && "logarithmic"])), axis(scale, unit)),
  );
}

export function render({ workload }) {
  if (!workload) return notHeld("workload");
  const groups = workload.comparisonGroups;
  const { true: ranked = [], false: unranked = [] } = Object.groupBy(
    groups.nodes,
    ({ ranking }) => ranking.totalCount > 0,
  );
  const claims = !workload.manifest && ranked.length ? claimsOf(ranked[0].leader) : {};
  return [
    heading([link(workload.operation), "Workload"], nameOf(workload), onlyDigest(workload)),
    section(
      "Across GPUs",
      note(
        "Each lane is one comparison group and each dot a run. Groups differ in hardware, software or method, so they stand side by side and are never ranked against each other.",
      ),
      [...Map.groupBy(ranked, ({ metric, unit }) => `${metric} ${unit}`).values()].map(chart),
      unranked.length > 0 &&
        note("Groups with no ranked run: ", joined(unranked.map((group) => link(group, gpuOf(group))))),
      groups.totalCount === 0 && note("No runs."),
      cut(groups, "groups"),
      pager(groups, { csv: ["groups", (data) => data.workload.comparisonGroups, leaderRows] }),
    ),
    section(
      "Definition",
      facts([
        ["Operation", claimed(claims.operation)],
        ["Sizes", claimed(claims.workload)],
        ...workloadRows(workload),
        ["Digest", mono(workload.digest)],
      ]),
      manifestFold(workload.manifest),
    ),
  ];
}
