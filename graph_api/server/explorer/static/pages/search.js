import { parameter } from "../lib/addresses.js";
import { shortDigest, shortRevision, words } from "../lib/format.js";
import { badge, heading, link, mono, note, stacked, table } from "../parts/basics.js";
import { searchForm } from "../parts/frame.js";
import { pager } from "../parts/pager.js";
import { exclusionBadges, unconfirmedBadge } from "../parts/runs.js";

export const variables = () => ({ text: parameter("q") ?? "", after: parameter("after") });

export const retry = () => searchForm("A name, an external id or a digest");

const named = (node) =>
  stacked(
    link(node),
    node.operation?.title,
    node.family,
    shortRevision(node.revision),
    node.retraction && badge("Retracted", "bad"),
    ...(node.exclusions ? [...exclusionBadges(node), unconfirmedBadge(node)] : []),
  );

const COLUMNS = [
  ["Best match first", named, "main"],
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
