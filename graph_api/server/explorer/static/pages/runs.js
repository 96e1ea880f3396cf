// All runs, with filters and the counts that they leave.
import { changed, parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { FILTERS, runFilter } from "../lib/filters.js";
import { count, counted, words } from "../lib/format.js";
import { fold, heading, note, section } from "../parts/basics.js";
import { addressForm, anyOf, chips, choice, field, shapeField } from "../parts/forms.js";
import { pager } from "../parts/pager.js";
import { runTable } from "../parts/runs.js";

const MOST_UNFOLDED = 8;
const STANDINGS = [
  ["", "Any"],
  ["leading", "Leads its group"],
  ["setRecord", "Set a record"],
];

export const variables = () => ({ filter: runFilter(), after: parameter("after") });

function facet(title, name, counts) {
  const item = (each) => {
    const label =
      each.value === null ? h("small", "Not known") : h("a", { href: changed({ [name]: each.value }) }, each.value);
    return h("li", label, h("small", count(each.count)));
  };
  const rest = counts.slice(MOST_UNFOLDED);
  const folded = rest.length > 0 && fold(`${count(rest.length)} more`, h("ul.list", rest.map(item)));
  return counts.length > 0 && section(title, h("ul.list", counts.slice(0, MOST_UNFOLDED).map(item)), folded);
}

function filterForm({ statuses, levels, runCounts } = {}) {
  const names = (type) =>
    anyOf(
      type?.enumValues.map(({ name }) => name),
      words,
    );
  const fields = [
    field("Words", "text", { placeholder: "liger rmsnorm" }),
    field("Operation", "operation", { placeholder: "Its name or digest" }),
    field("Dtype", "dtype", { suggested: runCounts?.dtypes.map(({ value }) => value), placeholder: "bf16" }),
    shapeField(),
    choice("Standing", "standing", STANDINGS),
    field("Observed from", "from", { type: "date" }),
    field("Observed up to", "to", { type: "date" }),
    choice("Status", "status", names(statuses)),
    choice("Least evidence", "minEvidence", names(levels)),
  ];
  return addressForm("Apply", fields, { selector: "form.fields.grid" });
}

export const retry = () => [filterForm(), h("p.badges", chips(FILTERS))];

export function render(data) {
  const { total, gpus, sources, families, dtypes } = data.runCounts;
  const filters = fold("Filter", filterForm(data));
  filters.open = matchMedia("(width >= 48rem)").matches;
  return [
    heading(
      [],
      "Runs",
      note(`${counted(total, "run")}, newest first. Values compare only inside a group.`),
      filters,
      h("p.badges", chips(FILTERS)),
    ),
    h(
      "div.with-side.filters",
      h(
        "aside",
        facet("GPU", "gpu", gpus),
        facet("Source", "source", sources),
        facet("Family", "operationFamily", families),
        facet("Dtype", "dtype", dtypes),
      ),
      h("div", runTable(data.runs.nodes), pager(data.runs, { total, csv: ["runs", ({ runs }) => runs] })),
    ),
  ];
}
