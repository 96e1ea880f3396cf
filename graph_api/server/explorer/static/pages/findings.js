import { changed, parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { counted, words } from "../lib/format.js";
import { heading, note, pager } from "../parts/basics.js";
import { findingList } from "../parts/findings.js";

export const variables = () => ({ kind: parameter("kind"), after: parameter("after") });

export function render({ findings, kinds }) {
  const chosen = kinds.enumValues.find(({ name }) => name === parameter("kind"));
  const choice = (label, kind) =>
    h("a.button", { href: changed({ kind }), "aria-current": kind === chosen?.name && "true" }, label);
  return [
    heading([], "Findings", note("What looks wrong in the data. A finding is a lead to follow, and changes no rank.")),
    h(
      "nav.badges",
      { "aria-label": "Kinds" },
      choice("All"),
      kinds.enumValues.map(({ name }) => choice(words(name), name)),
    ),
    note(`${counted(findings.totalCount, "finding")}. `, chosen?.description),
    findingList(findings.nodes),
    pager(findings),
  ];
}
