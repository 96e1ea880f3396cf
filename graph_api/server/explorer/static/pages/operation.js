// An operation's results: a row for each workload, a column for each GPU.
import { parameter, pathRef, withPosition } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { count, counted, gpuName, nameOf, quantity } from "../lib/format.js";
import {
  cut,
  facts,
  heading,
  link,
  manifestFold,
  mono,
  note,
  pager,
  section,
  stacked,
  table,
} from "../parts/basics.js";
import { onlyDigest } from "../parts/manifests.js";
import { notHeld } from "../parts/problems.js";
import { entrantOf } from "../parts/runs.js";

export const variables = () => ({ ref: pathRef(), after: parameter("after") });

function best(group) {
  const { leader, ranking, environment } = group;
  const among = ranking.totalCount > 1 && `best of ${count(ranking.totalCount)}`;
  const content = leader
    ? stacked(link(group, quantity(leader.primary)), entrantOf(leader), among)
    : h("small", link(group, "A group with no ranked run"));
  return h("div.result", { title: environment.title }, content);
}

function cell(workload, name) {
  const groups = workload.acrossGpus.find(({ gpu }) => gpuName(gpu) === name)?.groups;
  return groups
    ? [
        groups.nodes.toSorted((a, b) => !a.leader - !b.leader).map(best),
        cut(groups, "groups", link(workload, "See all")),
      ]
    : h("small", "–");
}

function results({ nodes }) {
  const gpus = [...new Set(nodes.flatMap(({ acrossGpus }) => acrossGpus.map(({ gpu }) => gpuName(gpu))))].sort();
  const runs = ({ acrossGpus }) =>
    counted(
      acrossGpus.reduce((sum, { runCount }) => sum + runCount, 0),
      "run",
    );
  const columns = gpus.map((name) => [name, (workload) => cell(workload, name), "gpu"]);
  return table([["Workload", (workload) => stacked(link(workload), runs(workload)), "main"], ...columns], nodes);
}

const parameters = (list) =>
  list?.map(({ name, dtype, shape }) =>
    h("div", mono([`${name}:`, dtype, shape && `[${shape.join(", ")}]`].filter(Boolean).join(" "))),
  );

export function render({ operation }) {
  if (!operation) return notHeld("operation");
  const { workloads, family } = operation;
  return [
    heading(
      [h("a", { href: withPosition("/operations") }, "Operations")],
      nameOf(operation),
      onlyDigest(operation),
      note(operation.metadata?.description),
    ),
    section(
      "Results by workload and GPU",
      note(
        `${counted(workloads.totalCount, "workload")}. Each value leads one comparison group. Values from different groups are not comparable.`,
      ),
      results(workloads),
      pager(workloads),
    ),
    section(
      "Definition",
      facts([
        ["Family", family && h("a", { href: withPosition("/runs", { operationFamily: family }) }, family)],
        ["Also called", joined(operation.aliases ?? [])],
        ["Inputs", parameters(operation.inputs)],
        ["Outputs", parameters(operation.outputs)],
        ["Computes", mono(operation.expression)],
        ["Digest", mono(operation.digest)],
      ]),
      manifestFold(operation.manifest),
    ),
  ];
}
