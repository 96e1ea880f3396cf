// Findings in words. The API's messages name nodes by their keys; here each is a link under its name.
import { comparing } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { nameOf, quantity, shortDigest, words } from "../lib/format.js";
import { badge, link } from "./basics.js";

const SENTENCES = {
  OPERATION_MISMATCH: (_, [ofCode, ofWorkload]) => [
    ["Its implementation is written for ", withDigest(ofCode)],
    [", but its workload belongs to ", withDigest(ofWorkload), "."],
  ],
  MISSING_MANIFEST: ({ __typename: type, users }) => [
    `No file here holds this ${type.toLowerCase()}'s manifest`,
    users?.nodes.map((run) => [", though ", link(run), " rests on it"]),
    ".",
  ],
  SHARED_SOURCE_CODE: (_, [first, second]) => [
    ["The very same source code is credited both to ", link(first)],
    [" and to ", link(second), "."],
  ],
  IMPLAUSIBLE_LEAD: ({ comparisonGroup }, _, message) => [message, " ", link(comparisonGroup, "See the ranking")],
  REPEATED_MEASUREMENT: (subject, [first]) => [
    ["It repeats the figures of ", link(first), ", so it is no second result. "],
    h("a", { href: comparing(subject, first) }, "Compare them"),
  ],
};

/** Two operations often share a title. */
const withDigest = (node) => [link(node), node.title && [" ", h("small", shortDigest(node.digest))]];

/** The server's own sentence, with each key that it names as a link. */
const linked = (message, related) =>
  message.split(/(sha256:[0-9a-f]{64}|Actor:[0-9a-f]{32}|[\d,]+ ns)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.endsWith(" ns")) return quantity({ value: Number(part.replace(/\D/g, "")), unit: "ns" }, 6);
    return link(related.find(({ id }) => id.endsWith(part))) ?? part;
  });

export const findingList = (findings) =>
  h(
    "ul.entries",
    findings.map(({ kind, subject, related, message }) =>
      h(
        "li",
        h(
          "p.badges",
          badge(words(kind), "warn"),
          link(subject, kind === "MISSING_MANIFEST" ? `${subject.__typename} ${nameOf(subject)}` : undefined),
        ),
        h("p.text", SENTENCES[kind]?.(subject, related, message) ?? linked(message, related)),
      ),
    ),
  );
