// An address that names nothing.
import { withPosition } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { button, heading, mono, note } from "../parts/basics.js";
import { searchForm } from "../parts/frame.js";

export const render = () => [
  heading([], "No such page", note("Nothing is served at ", mono(location.pathname), ".")),
  searchForm("A name, an external id or a digest"),
  h("p.badges", button(withPosition("/"), "Home"), button(withPosition("/runs"), "All runs")),
];
