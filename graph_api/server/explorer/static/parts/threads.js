// Attestation chains as threads.
import { h, joined } from "../lib/dom.js";
import { moment, quantity, words } from "../lib/format.js";
import { badge, link, outside } from "./basics.js";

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

export const authorOf = ({ author }) => author?.name ?? "Unnamed";

function post(attestation, depth, parent) {
  const { kind, outcome, standing, signature, text, observedNs, evidenceUrl, createdAt } = attestation;
  const element = h(
    `li.post.${standing.toLowerCase()}`,
    h(
      "p.badges",
      h("b", authorOf(attestation)),
      badge(words(kind), TONES[kind]),
      outcome && badge(words(outcome), outcome === "PASSED" ? "good" : "bad"),
      standing !== "ACTIVE" && badge(words(standing), "warn"),
      badge(...SIGNATURES[signature]),
      h("small", joined([parent && `to ${authorOf(parent)}`, link(attestation, moment(createdAt))])),
    ),
    text && h("p.text", text),
    h(
      "small",
      joined([
        observedNs != null && `Measured ${quantity({ value: observedNs, unit: "ns" })}`,
        evidenceUrl && ["Evidence: ", outside(evidenceUrl)],
      ]),
    ),
  );
  element.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  return element;
}

/** Each attestation follows its parent. One whose parent is on another page starts at the margin. */
export function thread(attestations) {
  const held = new Set(attestations.map(({ id }) => id));
  const below = Map.groupBy(attestations, ({ parent }) => (held.has(parent?.id) ? parent.id : null));
  const posts = (parent, depth) =>
    (below.get(parent?.id ?? null) ?? []).map((each) => [post(each, depth, parent), posts(each, depth + 1)]);
  return h("ol.thread", posts(null, 0));
}
