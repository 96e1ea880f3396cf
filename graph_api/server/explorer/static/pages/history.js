// One kernel over its commits, within one comparison group.
import { comparing, parameter, pathRef } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import {
  betterIn,
  counted,
  day,
  exactQuantity,
  gpuName,
  interval,
  nameOf,
  shortRevision,
  times,
} from "../lib/format.js";
import { placeScale } from "../lib/scale.js";
import { badge, heading, link, note, section, stacked, table } from "../parts/basics.js";
import { lineChart } from "../parts/charts.js";
import { intervalsMeet, speedupAddress } from "../parts/comparing.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { rankOf, unconfirmedBadge } from "../parts/runs.js";

const LONGEST_LABEL = 12;

export const variables = () => ({ ref: pathRef(), after: parameter("after") });

const revisionOf = (run) => shortRevision(run.implementation.revision) ?? day(run.observedAt);

/** The gap to the leader grows as a run gets worse, for times and rates alike. */
function change(run, before) {
  if (!before) return null;
  const ratio = (1 + before.gapToLeader) / (1 + run.gapToLeader);
  const better = betterIn(run.primary.unit);
  const worse = better === "faster" ? "slower" : "worse";
  const moved = ratio > 1 ? badge(`${times(ratio)} ${better}`, "good") : badge(`${times(1 / ratio)} ${worse}`, "bad");
  const verdict = ratio === 1 ? badge("The same") : intervalsMeet([run, before]) ? badge("Within the noise") : moved;
  const [now, then] = [run, before].map(({ implementation }) => implementation.commit);
  return stacked(
    h("a", { href: comparing(run, before), title: "Compare with the one before" }, verdict),
    now && then && now !== then && h("a", { href: speedupAddress("commit", now, then) }, "On all workloads"),
  );
}

function series({ nodes }) {
  const label = (index) => revisionOf(nodes[index]).slice(-LONGEST_LABEL);
  const x = { ...placeScale(nodes.length), label, title: "revision, in order of observation" };
  const columns = [
    ["Revision", (run) => stacked(link(run, revisionOf(run)), day(run.observedAt), unconfirmedBadge(run)), "main"],
    ["Result", (run) => stacked(exactQuantity(run.primary), interval(run.primary)), "number"],
    ["Change", (run) => change(run, nodes[nodes.indexOf(run) - 1]), "number"],
    ["Rank", rankOf, "number.wide"],
  ];
  return [lineChart(x, [{ points: nodes.map((run, index) => [index, run]) }]), table(columns, nodes)];
}

export function render({ run }) {
  if (!run) return notHeld("run");
  const { workload, environment, protocol, history } = run;
  return [
    heading(
      [link(workload.operation), link(run, "Run"), "Over its commits"],
      `${run.implementation.name ?? nameOf(run)} on ${gpuName(environment.gpu)}`,
      note(joined([link(workload), link(environment), link(protocol)])),
    ),
    section(
      "Over its commits",
      note(`${counted(history.totalCount, "ranked run")} of this kernel in one comparison group, oldest first.`),
      history.nodes.length > 0 && series(history),
      pager(history, { csv: ["history", (data) => data.run.history] }),
    ),
  ];
}
