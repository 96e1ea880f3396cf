// All runs, with filters and the counts that they leave.
import { changed, parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { count, counted, words } from "../lib/format.js";
import { fold, heading, note, pager, section } from "../parts/basics.js";
import { runTable } from "../parts/runs.js";

const FILTERS = [
  "gpu",
  "source",
  "operationFamily",
  "project",
  "status",
  "minEvidence",
  "externalId",
  "observedAfter",
  "observedBefore",
];
const MOST_UNFOLDED = 8;

const chosen = FILTERS.filter(parameter);

export const variables = () => ({
  filter: Object.fromEntries(chosen.map((name) => [name, parameter(name)])),
  after: parameter("after"),
});

function facet(title, name, counts) {
  const item = (each) => {
    const label =
      each.value === null ? h("small", "Not known") : h("a", { href: changed({ [name]: each.value }) }, each.value);
    return h("li", label, h("small", count(each.count)));
  };
  const rest = counts.slice(MOST_UNFOLDED);
  const folded = rest.length > 0 && fold(`${count(rest.length)} more`, h("ul.list", rest.map(item)));
  return section(title, h("ul.list", counts.slice(0, MOST_UNFOLDED).map(item)), folded);
}

function choices({ statuses, levels }) {
  const select = (label, name, { enumValues }) => {
    const option = ({ name: value }) => h("option", { value, selected: value === parameter(name) }, words(value));
    return h("label", label, h("select", { name }, h("option", { value: "" }, "Any"), enumValues.map(option)));
  };
  function onsubmit(event) {
    event.preventDefault();
    location.assign(changed(Object.fromEntries(new FormData(event.target))));
  }
  return h(
    "form.fields",
    { onsubmit },
    select("Status", "status", statuses),
    select("Least evidence", "minEvidence", levels),
    h("button", "Apply"),
  );
}

const chip = (name) =>
  h(
    "a.button",
    { href: changed({ [name]: undefined }), title: "Remove this filter" },
    `${words(name)}: ${parameter(name)} ×`,
  );

export function render(data) {
  const { total, gpus, sources, families } = data.runCounts;
  return [
    heading(
      [],
      "Runs",
      note(`${counted(total, "run")}, newest first. Values compare only inside a group.`),
      h("p.badges", h("a.button.narrow", { href: "#filters" }, "Filter"), chosen.map(chip)),
    ),
    h(
      "div.with-side.filters",
      h(
        "aside",
        { id: "filters" },
        facet("GPU", "gpu", gpus),
        facet("Source", "source", sources),
        facet("Family", "operationFamily", families),
        choices(data),
      ),
      h("div", runTable(data.runs.nodes), pager(data.runs)),
    ),
  ];
}
