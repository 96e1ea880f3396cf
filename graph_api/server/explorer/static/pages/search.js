import { parameter } from "../lib/addresses.js";
import { shortDigest, words } from "../lib/format.js";
import { heading, link, mono, note, stacked, table } from "../parts/basics.js";
import { searchForm } from "../parts/frame.js";
import { pager } from "../parts/pager.js";

export const variables = () => ({ text: parameter("q") ?? "", after: parameter("after") });

export const retry = () => searchForm("A name, an external id or a digest");

const COLUMNS = [
  ["Best match first", (node) => stacked(link(node), node.operation?.title, node.family), "main"],
  ["Kind", (node) => words(node.__typename)],
  ["Digest", (node) => node.digest && mono(shortDigest(node.digest)), "wide"],
];

export const render = ({ search }) => [
  heading([], "Search"),
  retry(),
  search.nodes.length
    ? table(COLUMNS, search.nodes)
    : note("Nothing matches. Try the start of a name, or 8 or more digits of a digest."),
  pager(search, { csv: ["search", (data) => data.search] }),
];
