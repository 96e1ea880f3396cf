import { changed, parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { count, counted, words } from "../lib/format.js";
import { heading, note } from "../parts/basics.js";
import { findingList } from "../parts/findings.js";
import { pager } from "../parts/pager.js";

export const variables = () => ({ kind: parameter("kind"), after: parameter("after") });

export function render(data) {
  const kinds = data.kinds.enumValues.map((kind) => ({ ...kind, total: data[kind.name].totalCount }));
  const all = { total: kinds.reduce((sum, { total }) => sum + total, 0) };
  const chosen = kinds.find(({ name }) => name === parameter("kind")) ?? all;
  const item = (kind) =>
    h(
      "li",
      h(
        "a",
        { href: changed({ kind: kind.name }), "aria-current": kind === chosen && "true" },
        kind.name ? words(kind.name) : "All",
      ),
      h("small", count(kind.total)),
    );
  return [
    heading([], "Findings", note("What looks wrong in the data. A finding is a lead to follow, and changes no rank.")),
    h(
      "div.with-side.kinds",
      h("nav", { "aria-label": "Kinds" }, h("ul.list", [all, ...kinds].map(item))),
      h(
        "div.stack",
        note(`${counted(chosen.total, "finding")}. `, chosen.description),
        findingList(data.findings.nodes),
        pager(data.findings, { total: chosen.total, csv: ["findings", ({ findings }) => findings] }),
      ),
    ),
  ];
}
