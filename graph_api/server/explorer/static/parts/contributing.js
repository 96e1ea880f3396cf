// Forms that write: attestations, replies and reports. They need a token.
import { changed } from "../lib/addresses.js";
import { dataOf, operationIn, problem, token } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fold, note } from "./basics.js";
import { choice } from "./forms.js";
import { tokenForm } from "./frame.js";

const ABOUT_A_RUN = [
  ["REPRODUCED", "I reproduced it"],
  ["COULD_NOT_REPRODUCE", "I could not reproduce it"],
  ["REGRESSION_OBSERVED", "It has since become worse"],
  ["ENVIRONMENT_NOTE", "A note on hardware or software"],
];
const RESPONSES = [
  ["REPLY", "Reply"],
  ["ENDORSE", "Endorse"],
  ["DISPUTE", "Dispute"],
];

const text = (label, required) =>
  h("label.whole", label, h("textarea", { name: "text", rows: 3, maxlength: 10_000, required }));
const input = (label, attributes) => h("label", label, h("input", attributes));

/** Sends `inputOf(the fields that are filled in)`, then shows the latest state, which has it. */
function writingForm(mutation, action, inputOf, ...fields) {
  const [button, status] = [h("button.primary", action), h("p.failure.whole", { role: "alert" })];
  async function onsubmit(event) {
    event.preventDefault();
    const given = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value.trim()));
    [button.disabled, status.textContent] = [true, ""];
    try {
      const { written } = await dataOf(
        await operationIn(`requests/${mutation}`),
        { input: inputOf(given) },
        { asOf: null },
      );
      const [refusal] = written.userErrors;
      if (refusal) throw problem(refusal.code, refusal.message);
      history.replaceState(null, "", `${changed({ asOf: undefined })}#${event.target.closest("section").id}`);
      location.reload();
    } catch (error) {
      [button.disabled, status.textContent] = [false, error.message];
    }
  }
  return h("form.fields.writing", { onsubmit }, fields, status, button);
}

const withToken = (title, form) => fold(title, token.get() ? form : [note("This needs a token."), tokenForm()]);

export const attestForm = ({ digest }) =>
  withToken(
    "Add a reproduction or a note",
    writingForm(
      "attest",
      "Attest",
      ({ microseconds, ...given }) => ({
        ...given,
        subject: digest,
        observedNs: microseconds && Math.round(microseconds * 1000),
      }),
      choice("What you found", "kind", ABOUT_A_RUN, ""),
      input("Your time in µs, if you have one", { name: "microseconds", type: "number", min: 0.001, step: "any" }),
      input("A link to evidence, public for ever", { name: "evidenceUrl", type: "url", placeholder: "https://" }),
      text("In your words, for all to read"),
    ),
  );

export const responseForm = ({ digest }, isOwn) =>
  token.get() &&
  fold(
    "Respond",
    writingForm(
      "attest",
      "Send",
      (given) => ({ ...given, subject: digest }),
      choice("Response", "kind", isOwn ? [RESPONSES[0], ["WITHDRAW", "Withdraw, for good"]] : RESPONSES, ""),
      text("In your words, for all to read"),
    ),
  );

export const reportForm = ({ digest }) =>
  withToken(
    "Report an issue with this run",
    writingForm(
      "report",
      "Report",
      (given) => ({ ...given, run: digest }),
      text("What is wrong, for all to read", true),
      input("How to reach you. Only maintainers see it", { name: "contact", maxlength: 320 }),
    ),
  );
