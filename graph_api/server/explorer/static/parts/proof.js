// A run's proof, and what this browser made of it.
import { h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { holdsRun, isIncluded, isSigned } from "../lib/proof.js";
import { badge, code, fold, mono, note } from "./basics.js";
import { errorLines } from "./problems.js";

async function verdict(check) {
  if (!crypto.subtle) return badge("Needs HTTPS", "warn");
  try {
    return (await check()) ? badge("Checked", "good") : badge("Failed", "bad");
  } catch (error) {
    return badge("Not checked", "warn", error.message);
  }
}

export const unproved = (errors) =>
  h("div.callout.bad", h("p", "The server gave no signed checkpoint, so nothing was checked."), errorLines(errors));

export async function proof({ digest, logEntry }, { size, checkpoint, verifierKey }) {
  const checks = [
    [
      () => holdsRun(logEntry.leaf, digest),
      `Entry ${count(logEntry.index)}, logged ${moment(logEntry.time)}, holds this run's manifest.`,
    ],
    [() => isIncluded(logEntry, checkpoint), `The entry is under the root hash of the log at size ${count(size)}.`],
    [() => isSigned(checkpoint, verifierKey), "The log's key signed that root hash."],
  ];
  return [
    h(
      "ul.checks",
      await Promise.all(checks.map(async ([check, claim]) => h("li", await verdict(check), h("span", claim)))),
    ),
    note(
      "Checked in this browser, with the key that this server gave. It shows that the record is logged, not that the measurement is true. To check with a key that you hold, use ",
      mono("graph-api bundle"),
      " and ",
      mono("verify"),
      ".",
    ),
    fold("Checkpoint and key", code(checkpoint), code(verifierKey)),
    fold("Log entry and audit path", code(logEntry.leaf), code(logEntry.inclusionProof.join("\n"))),
  ];
}
