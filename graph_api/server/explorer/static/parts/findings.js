import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { badge, link } from "./basics.js";

export const findingList = (findings) =>
  h("ul.entries", findings.map(({ kind, subject, message }) => h("li", h("p.badges", badge(words(kind), "warn"), subject && link(subject)), h("p.text", message))));
