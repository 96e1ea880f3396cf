import { withPosition } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { code, cut, link, mono, note, section } from "../parts/basics.js";
import { gpuChoice, operationField } from "../parts/fastest.js";
import { addressForm } from "../parts/forms.js";
import { runTable } from "../parts/runs.js";

const howToImport = () =>
  section(
    "The store has no runs",
    note("Import a file or an address. The format is recognised, and this server shows the runs at once."),
    code("graph-api import PATH_OR_URL"),
    note("To look around first, start a server with sample data:"),
    code("graph-api serve --demo"),
    note(mono("graph-api import --help"), " lists the options."),
  );

function holdings(data) {
  const tile = (label, { totalCount }, path) =>
    h(path ? "a" : "div", { href: path && withPosition(path) }, h("b", count(totalCount)), label);
  return h(
    "div.tiles",
    tile("runs", data.runs, "/runs"),
    tile("operations", data.operations, "/operations"),
    tile("workloads", data.workloads),
    tile("implementations", data.implementations),
    tile("comparison groups", data.comparisonGroups),
    tile("log entries", { totalCount: data.log.size }, "/log"),
  );
}

const sources = (page) =>
  section(
    "Sources",
    h(
      "ul.list",
      page.nodes.map((node) => h("li", link(node))),
    ),
    cut(page, "in all"),
  );

function standings({ total, projects }) {
  const item = ({ value: project, count: led }) =>
    h(
      "li",
      project
        ? h("a", { href: withPosition("/runs", { project, standing: "leading" }) }, project)
        : h("small", "Not known"),
      h("small", count(led)),
    );
  return section(
    "Standings",
    h("ol.list", projects.map(item)),
    h("small", `Groups led by each project, of ${count(total)}. A run that is alone in its group leads it.`),
  );
}

const question = ({ operations, gpus }) =>
  section(
    "What is the fastest kernel?",
    addressForm("Show the fastest", [operationField(operations, { required: true }), gpuChoice(gpus)], {
      path: "/fastest",
      selector: "form.fields.card",
    }),
  );

const contents = (data) => [
  question(data),
  holdings(data),
  h(
    "div.with-side",
    section(
      "Latest records",
      note(
        "The newest runs that lead their comparison group. ",
        h("a", { href: withPosition("/runs", { standing: "leading" }) }, "All records"),
      ),
      runTable(data.records.nodes),
    ),
    h("aside", standings(data.standings), sources(data.sources)),
  ),
];

export const render = (data) => [
  h(
    "header.hero",
    h("h1", "Every GPU kernel result, traced to its source"),
    h("p", "What ran, on which hardware, who reported it, and what it may fairly be compared with."),
  ),
  data.runs.totalCount ? contents(data) : howToImport(),
];
