// What people say of a run: attestation chains as threads, and reports.
import { h, joined } from "../lib/dom.js";
import { actorName, moment, quantity, words } from "../lib/format.js";
import { badge, link, outside } from "./basics.js";
import { responseForm } from "./contributing.js";

const DEEPEST_INDENT = 5;
const TONES = {
  REPRODUCED: "good",
  ENDORSE: "good",
  COULD_NOT_REPRODUCE: "bad",
  REGRESSION_OBSERVED: "bad",
  DISPUTE: "bad",
};
const SIGNATURES = {
  VALID: ["Signed", "good"],
  UNSIGNED: ["Unsigned", "plain"],
  KEY_COMPROMISED: ["Key compromised", "bad"],
};
const OUTCOMES = { OPEN: ["Open", "warn"], UPHELD: ["Upheld", "bad"], DISMISSED: ["Dismissed", "plain"] };

function post(attestation, depth, parent, viewer) {
  const { kind, outcome, standing, signature, text, observedNs, evidenceUrl, createdAt } = attestation;
  const element = h(
    `li.post.${standing.toLowerCase()}`,
    h(
      "p.badges",
      h("b", actorName(attestation.author)),
      badge(words(kind), TONES[kind]),
      outcome && badge(words(outcome), outcome === "PASSED" ? "good" : "bad"),
      standing !== "ACTIVE" && badge(words(standing), "warn"),
      badge(...SIGNATURES[signature]),
      h("small", joined([parent && `to ${actorName(parent.author)}`, link(attestation, moment(createdAt))])),
    ),
    text && h("p.text", text),
    h(
      "small",
      joined([
        observedNs != null && `Measured ${quantity({ value: observedNs, unit: "ns" })}`,
        evidenceUrl && ["Evidence: ", outside(evidenceUrl)],
      ]),
    ),
    responseForm(attestation, attestation.author.id === viewer?.actor?.id),
  );
  element.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  return element;
}

export const reportList = (reports) =>
  h(
    "ul.entries",
    reports.map(({ outcome, author, createdAt, text, contact, reason, resolvedBy }) =>
      h(
        "li",
        h(
          "p.badges",
          h("b", actorName(author)),
          badge(...OUTCOMES[outcome ?? "OPEN"]),
          h("small", joined([moment(createdAt), contact])),
        ),
        text ? h("p.text", text) : h("small", "Its text is hidden or erased."),
        reason && h("p.text", h("small", `${actorName(resolvedBy)} answered: `), reason),
      ),
    ),
  );

/** Each attestation follows its parent. One whose parent is on another page starts at the margin. */
export function thread(attestations, viewer) {
  const held = new Set(attestations.map(({ id }) => id));
  const below = Map.groupBy(attestations, ({ parent }) => (held.has(parent?.id) ? parent.id : null));
  const posts = (parent, depth) =>
    (below.get(parent?.id ?? null) ?? []).map((each) => [post(each, depth, parent, viewer), posts(each, depth + 1)]);
  return h("ol.thread", posts(null, 0));
}
