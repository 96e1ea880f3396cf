// What a run's files say outside any manifest. It names what is otherwise known only by digest.
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { badge, facts, link, mono, note, section, table } from "./basics.js";

/** The first file to say a thing stands. */
export const claimsOf = (run) =>
  Object.fromEntries(run.origins.toReversed().flatMap(({ claims }) => claims.map(({ name, value }) => [name, value])));

export const claimed = (content) =>
  content && [content, " ", badge("page's claim", "plain", "A saved page says so. No manifest here confirms it.")];

export const linkOrClaim = (node, claim) => (node.title || !claim ? link(node) : claimed(link(node, claim)));

function againstOurs({ rank, comparisonGroup: group }, claims) {
  const ours = rank ? `#${count(rank)} of ${count(group.ranking.totalCount)}` : "Not ranked";
  const claimedKey = claims["comparison key"];
  const isSame = group.key?.startsWith(claimedKey?.replace(/…$/, ""));
  const key = group.key
    ? badge(isSame ? "The same" : "Another", isSame ? "good" : "warn")
    : h("small", "Not known without its workload");
  const rows = [
    claims.rank && ["Rank", `#${claims.rank}`, link(group, ours)],
    claimedKey && ["Comparison key", mono(claimedKey), key],
  ];
  const columns = ["", "Its page said", "Here"].map((title, index) => [title, (row) => row[index]]);
  return (
    rows.some(Boolean) && [
      table(columns, rows.filter(Boolean)),
      note("The page ranked it among the runs that its site had then. Here it is ranked among those held here."),
    ]
  );
}

/** The source's own rank and numbers, if it gave any. */
export function sourceClaims(run, claims) {
  const metrics = Object.entries(run.manifest.spec.sourceNative?.metrics ?? {});
  const ranks = againstOurs(run, claims);
  const numbers = facts(metrics.map(([name, value]) => [mono(name), String(value)]));
  return (ranks || metrics.length > 0) && section("What the source claimed", ranks, numbers);
}
