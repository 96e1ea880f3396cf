// An operation's results: a row for each workload, a column for each GPU.
import { parameter, pathRef, viewOf, withPosition } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { shapeIn } from "../lib/filters.js";
import { count, counted, gpuName, nameOf, quantity } from "../lib/format.js";
import {
  button,
  cut,
  facts,
  heading,
  link,
  manifestFold,
  mono,
  note,
  section,
  stacked,
  table,
} from "../parts/basics.js";
import { addressForm, shapeField } from "../parts/forms.js";
import { onlyDigest } from "../parts/manifests.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { entrantLine } from "../parts/runs.js";

export const variables = () => ({ ref: pathRef(), axes: shapeIn("shape"), after: parameter("after") });

export function retry(axes) {
  const name = axes?.find(({ role }) => role === "variable")?.name ?? "m";
  return addressForm("Filter", shapeField("Only the shapes", "shape", `${name}=4096, or ${name}=64..1024`), {
    selector: "form.setting",
  });
}

const leadersOf = ({ digest, title, acrossGpus }) =>
  acrossGpus.flatMap(({ gpu, groups }) =>
    groups.nodes.map(({ id, ...group }) => ({ workload: { digest, title }, gpu, ...group })),
  );

function best(group, _, { length }) {
  const { leader, ranking, environment, protocol } = group;
  const isOneOfMany = length > 1;
  const among = ranking.totalCount > 1 && `best of ${count(ranking.totalCount)}`;
  const content = leader
    ? [
        link(group, quantity(leader.primary)),
        entrantLine(leader),
        h("small", joined([among, isOneOfMany && protocol.title])),
      ]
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
      h(
        "p.badges",
        button(withPosition("/fastest", { operation: operation.digest }), "The fastest"),
        button(viewOf("scaling", operation), "Time against size"),
        button(withPosition("/runs", { operation: operation.digest }), "Its runs"),
      ),
    ),
    section(
      "Results by workload and GPU",
      note(
        `${counted(workloads.totalCount, "workload")}, smallest first. Each value leads one comparison group. Values from different groups are not comparable.`,
      ),
      retry(operation.axes),
      workloads.nodes.length > 0 && results(workloads),
      pager(workloads, { csv: ["leaders", (data) => data.operation.workloads, leadersOf] }),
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
