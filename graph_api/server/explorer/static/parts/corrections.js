// Retractions, supersessions and unconfirmed sources. A page says these first.
import { standingRetractions } from "../lib/corrections.js";
import { h, joined } from "../lib/dom.js";
import { actorName, moment, words } from "../lib/format.js";
import { badge, callout, link, mono, note } from "./basics.js";

const kindOf = ({ __typename: type }) => ({ Snapshot: "file", Actor: "sender" })[type] ?? type.toLowerCase();

const byline = ({ author, createdAt }) => h("small", joined([actorName(author), moment(createdAt)]));

const reasonOf = (correction) => correction && [h("p.text", correction.reason), byline(correction)];

/** For an implementation, protocol, environment, snapshot or sender. */
export const retractionAlert = (node) =>
  node.retraction &&
  callout(
    "bad",
    `This ${kindOf(node)} is retracted`,
    reasonOf(node.retraction),
    h("p", "The runs that rest on it alone are not ranked."),
  );

function retracted(run) {
  const reasons = standingRetractions(run.corrections).map((each) => [
    each.target.id !== run.id && h("p", `With its ${kindOf(each.target)}, `, link(each.target), ":"),
    reasonOf(each),
  ]);
  return callout("bad", "This run is retracted", reasons);
}

const superseded = ({ corrections, supersededBy }) =>
  callout(
    "bad",
    "This run is superseded",
    reasonOf(corrections.find(({ kind }) => kind === "SUPERSESSION")),
    h("p", "Use ", link(supersededBy), " in its place."),
  );

function unconfirmed(run) {
  const finding = run.findings.find(({ kind }) => kind === "UNCONFIRMED_SOURCE");
  const named = run.sourceNative?.source;
  if (run.source || !(finding || named)) return null;
  const sender = finding?.related[0] ?? run.origins[0]?.snapshot.sender;
  const claim = ["It names ", named ? ["the source ", mono(named)] : "a source"];
  return callout(
    "warn",
    "Its source is unconfirmed",
    h("p", claim, ", but it was sent by ", link(sender) ?? "someone", ", who does not speak for that source."),
  );
}

export const runAlerts = (run) => [
  run.exclusions.includes("RETRACTED") && retracted(run),
  run.exclusions.includes("SUPERSEDED") && superseded(run),
  unconfirmed(run),
];

export function correctionList({ corrections }) {
  const entry = (each) =>
    h(
      "li",
      h(
        "p.badges",
        badge(words(each.kind), each.kind === "REINSTATEMENT" ? "good" : "bad"),
        link(each.target, words(kindOf(each.target))),
        byline(each),
      ),
      h("p.text", each.reason),
    );
  return corrections.length ? h("ul.entries", corrections.map(entry)) : note("None.");
}
