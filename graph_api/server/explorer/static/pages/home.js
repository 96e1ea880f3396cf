import { withPosition } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { code, cut, link, mono, note, section } from "../parts/basics.js";
import { searchForm } from "../parts/frame.js";
import { runTable } from "../parts/runs.js";

const MOST_RECORDS = 10;

const howToImport = () =>
  section(
    "The store is empty",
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
    tile("log entries", { totalCount: data.log.size }),
  );
}

const listOf = (title, page) =>
  section(
    title,
    h(
      "ul.list",
      page.nodes.map((node) => h("li", link(node))),
    ),
    cut(page, "in all"),
  );

function contents(data) {
  const records = data.runs.nodes.filter(({ rank }) => rank === 1).slice(0, MOST_RECORDS);
  return [
    holdings(data),
    h(
      "div.with-side",
      section(
        "Recent records",
        note(
          `The latest to lead their comparison group, among the ${count(data.runs.nodes.length)} newest runs. `,
          h("a", { href: withPosition("/runs") }, "All runs"),
        ),
        runTable(records),
      ),
      h("aside", listOf("Sources", data.sources), listOf("GPUs", data.gpus)),
    ),
  ];
}

export const render = (data) => [
  h(
    "header.hero",
    h("h1", "Every GPU kernel result, traced to its source"),
    h("p", "What ran, on which hardware, who reported it, and what it may fairly be compared with."),
    searchForm("A name, an external id or a digest"),
  ),
  data.log.size ? contents(data) : howToImport(),
];
