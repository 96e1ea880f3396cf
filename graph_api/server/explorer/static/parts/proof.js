// What this browser made of the server's proofs.
import { withPosition } from "../lib/addresses.js";
import { outcomeOf } from "../lib/checks.js";
import { h } from "../lib/dom.js";
import { canonical } from "../lib/merkle.js";
import { badge, callout, mono, note, table } from "./basics.js";

const MOST_CHARACTERS = 300;
const VERDICTS = { good: "Checked", bad: "Failed", warn: "Not checked", plain: "First visit" };
const MARKS = { good: "Matches the log", bad: "Does not match the log", warn: "Not checked against the log" };

const toKey = (text) => h("a", { href: withPosition("/log") }, text);

export const checkList = (checks) =>
  h(
    "ul.checks",
    checks.map(({ claim, outcome, why }) =>
      h("li", badge(VERDICTS[outcome], outcome), h("span", claim, h("small", why))),
    ),
  );

export const proofMark = ({ checks }) => h("a", { href: "#proof" }, badge(MARKS[outcomeOf(checks)], outcomeOf(checks)));

/** For an answer that came without proofs. */
export function unproved(errors) {
  const why = errors.map(({ message, extensions }) => `${message} (${extensions?.code})`).join(" ");
  return {
    checks: [{ claim: "The server gave no proofs, so nothing was checked.", outcome: "warn", why }],
    differing: [],
  };
}

function value(given) {
  const text = typeof given === "string" ? given : canonical(given);
  return given == null
    ? h("small", "nothing")
    : mono(text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text);
}

const DIFFERENCES = [
  ["What", ([label]) => label],
  ["Shown", ([, shown]) => value(shown)],
  ["In the log", ([, , logged]) => value(logged)],
];

/** What a visitor must read before anything else on the page. */
export function proofAlert({ checks, differing = [] }) {
  const failed = checks.filter(
    ({ outcome, ofTrust }) => outcome === "bad" || (ofTrust && outcome === "warn" && crypto.subtle),
  );
  const tone = outcomeOf(failed);
  return (
    failed.length > 0 &&
    callout(
      tone,
      tone === "bad" ? "Do not rely on this page" : "This may not be the log that you saw before",
      failed.map(({ why }) => h("p", why)),
      differing.length > 0 && h("div.pair", table(DIFFERENCES, differing)),
      failed.some(({ ofTrust }) => ofTrust) && location.pathname !== "/log" && h("p", toKey("See the log's key")),
    )
  );
}

export const proof = ({ checks }) => [
  checkList(checks),
  note(
    "The checks show what was logged, not that the measurement is true, nor that nothing was left out. ",
    "All else is the server's word, such as the rank, the evidence level, findings, the upstream record, the citation and what people said.",
  ),
  note(
    "They run in this browser, with code from this server. If you do not trust it, check the bundle with ",
    mono("graph-api verify"),
    ", or the whole store with ",
    mono("graph-api audit"),
    ". ",
    toKey("Pin the log's key"),
    ".",
  ),
];
