// The small pieces that every page is made of.
import { addressOf, parameter, webAddress } from "../lib/addresses.js";
import { h, isShown, joined } from "../lib/dom.js";
import { count, json, nameOf } from "../lib/format.js";

export const link = (node, text) => node && h("a", { href: addressOf(node) }, text ?? nameOf(node));

/** A link if the address is http(s), and plain text otherwise. */
export function outside(address, text = address) {
  const url = webAddress(address);
  return url ? h("a.outside", { href: url.href, rel: "noopener noreferrer nofollow" }, text) : text;
}

export const badge = (text, tone = "plain", title) => h(`span.badge.${tone}`, { title }, text);

export const note = (...content) => h("p.note", content);

export const callout = (tone, title, ...content) =>
  h(`div.callout.${tone}`, { role: tone === "good" ? "status" : "alert" }, h("p", h("b", title)), content);

export const heading = (trail, title, ...below) =>
  h("header.heading", h("p.trail", joined(trail, " / ")), h("h1", title), below);

export const section = (title, ...content) =>
  h("section", { id: title.toLowerCase().replaceAll(" ", "-") }, h("h2", title), content);

export const fold = (title, ...content) => h("details.fold", h("summary", title), content);

/** Rows of `[label, value]`. One whose value is unknown is left out. */
export function facts(rows) {
  const known = rows.filter(([, value]) => isShown(value) && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

/** Columns of `[title, cell(row), class]`. The class `wide` hides a column on a phone. */
export function table(columns, rows) {
  const cell = (tag, kind, ...content) => h(kind ? `${tag}.${kind}` : tag, ...content);
  return h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          columns.map(([title, , kind]) => cell("th", kind, { scope: "col" }, title)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            columns.map(([, content, kind]) => cell("td", kind, [content(row)])),
          ),
        ),
      ),
    ),
  );
}

export const stacked = (main, ...below) => [main, h("small", joined(below))];

function copyButton(text) {
  async function onclick({ target }) {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  return navigator.clipboard && h("button.copy", { type: "button", "aria-live": "polite", onclick }, "Copy");
}

const MOST_SHOWN = 200_000; // characters: a browser lays out more only slowly

export function code(text, copied = text) {
  const rest = text?.length > MOST_SHOWN && `\n… and ${count(text.length - MOST_SHOWN)} more characters`;
  return text && h("div.code", h("pre", { tabindex: 0 }, text.slice(0, MOST_SHOWN), rest), copyButton(copied));
}

export const mono = (text) => text && h("code", text);

export const manifestFold = (manifest, title = "Canonical manifest") => manifest && fold(title, code(json(manifest)));

/** Says so when a list shows fewer than it holds. */
export const cut = ({ nodes, totalCount }, noun, ...more) =>
  totalCount > nodes.length && note(`Showing ${count(nodes.length)} of ${count(totalCount)} ${noun}. `, more);

export const button = (href, text) => h("a.button", { href }, text);

/** A form that leads to `action` with its fields as parameters, at this page's position. */
export function form(selector, action, ...content) {
  const position = parameter("asOf") && h("input", { type: "hidden", name: "asOf", value: parameter("asOf") });
  return h(selector, { action }, content, position);
}
