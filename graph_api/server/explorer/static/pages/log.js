// The log's key and checkpoint, and what this browser holds the server to.
import { checkLog } from "../lib/checks.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { forget, known, pin } from "../lib/trust.js";
import { badge, code, facts, heading, mono, note, outside, section } from "../parts/basics.js";
import { download } from "../parts/downloads.js";
import { checkList, proofAlert } from "../parts/proof.js";

const KEY = "\\s*[!-*,-~]+\\+[0-9a-f]{8}\\+[A-Za-z0-9+\\/]{44}\\s*";

function pinForm() {
  const input = h("input", {
    required: true,
    pattern: KEY,
    placeholder: "ORIGIN+HASH+KEY",
    spellcheck: "false",
    autocomplete: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    pin(input.value.trim());
    location.reload();
  }
  function onclick() {
    forget();
    location.reload();
  }
  const anew = known.key && h("button", { type: "button", onclick }, "Forget what this browser saw");
  return h(
    "form.fields",
    { onsubmit },
    h("label", "The key, as its operator published it", input),
    h("button.primary", "Pin"),
    anew,
  );
}

export async function render({ log }) {
  const checks = await checkLog(log.verifierKey, () => [log.checkpoint]);
  const [origin, size] = log.checkpoint.split("\n"); // as signed
  return [
    proofAlert({ checks }),
    heading(
      [],
      "The log",
      note("Every fact here is an entry of one signed log that may only grow. This browser holds the server to that."),
    ),
    checkList(checks),
    section(
      "Key",
      facts([
        ["This server's", mono(log.verifierKey)],
        known.pinned
          ? [
              "Pinned",
              [
                mono(known.key),
                " ",
                known.key === log.verifierKey ? badge("The same", "good") : badge("Another", "bad"),
              ],
            ]
          : ["Seen before", known.key !== log.verifierKey && mono(known.key)],
      ]),
      note(
        "A server that lies can give a key of its own. Get the key from its operator by another route, and pin it: ",
        "a run's page under any other key then fails. If another store now answers at this address, forget the old one.",
      ),
      pinForm(),
    ),
    section(
      "Checkpoint",
      facts([
        ["Origin", mono(origin)],
        ["A mirror of", outside(log.mirrorOf)],
        ["Entries", count(Number(size))],
        [
          "Witnesses",
          log.witnesses.length > 0 && `${log.witnesses.join(", ")}. Their signatures are not checked here.`,
        ],
      ]),
      code(log.checkpoint),
      h(
        "p.badges",
        download("This checkpoint", `checkpoint-${Number(size)}.txt`, () => log.checkpoint),
        known.checkpoint && download("The one seen before", "checkpoint-seen.txt", () => known.checkpoint),
      ),
    ),
  ];
}
