// The best run of each comparison group, for an operation on a GPU.
import { parameter, viewOf } from "../lib/addresses.js";
import { problem } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { FILTERS, runFilter, shapeIn } from "../lib/filters.js";
import { count, counted, exactQuantity, gpuName, nameOf, statisticOf } from "../lib/format.js";
import { badge, heading, link, note, section, stacked, table } from "../parts/basics.js";
import { claimsOf, linkOrClaim } from "../parts/claims.js";
import { gpuChoice, operationField } from "../parts/fastest.js";
import { addressForm, chips, field, shapeField } from "../parts/forms.js";
import { pager } from "../parts/pager.js";
import { entrant } from "../parts/runs.js";

const IN_THE_FORM = ["text", "gpu", "dtype"];

function near() {
  return shapeIn("near")?.map(({ name, equals }) => {
    if (!(equals > 0)) throw problem("SHAPE_INVALID", `Expected one size above 0 for “${name}”, such as ${name}=4096.`);
    return { name, value: equals };
  });
}

export const variables = () => ({
  filter: runFilter(),
  near: near(),
  given: FILTERS.some(parameter),
  after: parameter("after"),
});

export const retry = ({ operations, gpus } = {}) => [
  addressForm("Find", [
    !parameter("operation") && operationField(operations, { required: true }),
    gpuChoice(gpus),
    field("Dtype", "dtype", { placeholder: "bf16" }),
    shapeField("Nearest to the shape", "near", "tokens=4096"),
  ]),
  h("p.badges", chips(FILTERS.filter((name) => !IN_THE_FORM.includes(name)))),
];

const sizes = ({ run }) =>
  (run.workload.axes ?? [])
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ name, value }) => `${name} ${value}`);
const orderOf = (each) => [...sizes(each), gpuName(each.run.environment.gpu)].join(" ");
const bySize = (a, b) => orderOf(a).localeCompare(orderOf(b), "en", { numeric: true });

function results(found) {
  const workload = ({ run, exact }) =>
    stacked(
      [
        linkOrClaim(run.workload, claimsOf(run).workload),
        parameter("near") && exact && [" ", badge("Exact shape", "good")],
      ],
      parameter("near") && link(run.workload.operation),
      run.environment.title ?? gpuName(run.environment.gpu),
      run.protocol.title,
    );
  const result = ({ run }) =>
    stacked(
      h("b", exactQuantity(run.primary)),
      statisticOf(run.primary),
      link(run.comparisonGroup, `#${count(run.rank)} of ${count(run.comparisonGroup.ranking.totalCount)}`),
    );
  const columns = [
    ["Workload and setting", workload, "main"],
    ["Best kernel", ({ run }) => entrant(run), "main"],
    ["Result", result, "number"],
  ];
  return h("div.cards", table(columns, found));
}

function ofOperation(found) {
  const [{ run }] = found;
  const { operation } = run.workload;
  const more = operation && [
    link(operation, "All its workloads"),
    h("a", { href: viewOf("scaling", operation, { gpu: parameter("gpu") }) }, "Time against size"),
  ];
  return section(
    operation ? nameOf(operation) : "Known only by digest",
    h("small", joined(more ?? [])),
    results(found.toSorted(bySize)),
  );
}

function answer(fastest) {
  if (!fastest) return note("Name an operation to see the best kernel for each of its workloads.");
  if (!fastest.nodes.length) return note("No ranked run matches. Try fewer words, or any GPU.");
  return [
    note(
      `The best of each of ${counted(fastest.totalCount, "comparison group")}. Rows differ in workload, hardware or method, so they are not ranked against each other.`,
    ),
    parameter("near")
      ? section("Nearest shape first", results(fastest.nodes))
      : [...Map.groupBy(fastest.nodes, ({ run }) => run.workload.operation?.digest).values()].map(ofOperation),
    pager(fastest, { csv: ["fastest", (data) => data.fastest] }),
  ];
}

export const render = (data) => [
  heading([], joined(["The fastest", parameter("text"), parameter("gpu") && `on ${parameter("gpu")}`], " ")),
  retry(data),
  answer(data.fastest),
];
