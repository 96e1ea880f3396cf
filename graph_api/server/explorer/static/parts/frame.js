// What surrounds every page: search, the as-of control, the token, and the query behind the page.
import { changed, inConsole, isEarlier, parameter, withPosition } from "../lib/addresses.js";
import { token } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { count, day, json } from "../lib/format.js";
import { code, fold, form, note } from "./basics.js";

const END_OF_DAY = "T23:59:59.999999Z";

export function searchForm(placeholder) {
  const field = {
    type: "search",
    name: "q",
    value: parameter("q"),
    placeholder,
    required: true,
    "aria-label": "Search",
  };
  return form("form.search", "/search", h("input", field));
}

function oneFieldForm(label, attributes, help, action, apply) {
  const input = h("input", { autocomplete: "off", spellcheck: "false", ...attributes });
  function onsubmit(event) {
    event.preventDefault();
    apply(input.value.trim());
  }
  return h("form.setting", { onsubmit }, h("label", label, input), h("button.primary", action), note(help));
}

export function tokenForm() {
  const field = { type: "password", value: token.get(), pattern: "\\s*[!-~]*\\s*" };
  const help = [
    "For writing, for private files and for a private server. It is kept until this tab closes. ",
    token.get() && h("a", { href: withPosition("/account") }, "Your role and files"),
  ];
  return oneFieldForm("Access token", field, help, "Use", (value) => {
    token.set(value);
    location.reload();
  });
}

function positionForms() {
  const go = (asOf) => location.assign(changed({ asOf }) + location.hash);
  const given = parameter("asOf") ?? "";
  const date = { type: "date", value: given.match(/^\d{4}-\d\d-\d\d/)?.[0], max: "9999-12-31" };
  const size = { value: given.match(/^\d+$/)?.[0], inputmode: "numeric", pattern: "[\\d, ]*", placeholder: "5,000" };
  const help = "Every page then shows what the log held at that point. Leave it empty for the latest.";
  return [
    oneFieldForm("The end of a day, in UTC", date, null, "Go", (value) => go(value && value + END_OF_DAY)),
    oneFieldForm("Or a log size", size, help, "Go", (value) => go(value.replace(/\D/g, ""))),
  ];
}

function popover(label, content) {
  const panel = h("div.panel", { popover: true }, content);
  const button = h("button", { type: "button" }, label);
  button.popoverTargetElement = panel;
  panel.querySelector("input").autofocus = true;
  return [button, panel];
}

export function drawTools() {
  for (const each of document.querySelectorAll(".top a")) {
    if (each.pathname === location.pathname.replace("/speedup", "/compare")) each.setAttribute("aria-current", "page");
    each.href = withPosition(each.pathname);
  }
  const asOf = popover(["As of ", h("b", { id: "size" }, isEarlier() ? "…" : "now")], positionForms());
  const key = popover(token.get() ? "Token set" : "Token", tokenForm());
  document.getElementById("tools").append(searchForm("Search  /"), ...asOf, ...key);
  addEventListener("keydown", (event) => {
    if (
      event.key !== "/" ||
      event.ctrlKey ||
      event.metaKey ||
      event.target.closest("input, textarea, select, .console")
    )
      return;
    event.preventDefault();
    [...document.querySelectorAll(".search input[name=q]")].at(-1).focus();
  });
}

/** A page that read nothing has no `logSize`, and names the position as the address does. */
export function drawPosition(logSize) {
  const asOf = parameter("asOf") ?? "";
  const size = logSize == null ? asOf.match(/^\d+$/)?.[0] : count(logSize);
  const time = asOf.match(/^\d{4}-\d\d-\d\d.*/)?.[0];
  if (!isEarlier() || !(size || time)) return;
  document.getElementById("size").textContent = time ? day(time) : size;
  const when = time?.endsWith(END_OF_DAY) ? `the end of ${day(time)} UTC` : time;
  const position = joined([when, size && `log size ${size}`], ", at ").join("");
  const [state, way] = asOf
    ? [`This is the store as it stood at ${position}. `, "Back to the latest"]
    : [`This list is shown as it stood when you began it, at ${position}. `, "Start again at the latest"];
  const back = h("a", { href: changed({ asOf: undefined }) + location.hash }, way);
  document.getElementById("position").append(h("p", state, back));
}

export function drawQuery(query, variables, { logSize, cost } = {}) {
  const pinned = logSize != null && [
    "read at ",
    h(
      "a",
      { href: changed({ asOf: String(logSize), after: parameter("after"), back: parameter("back") }) },
      `log size ${count(logSize)}`,
    ),
  ];
  document
    .getElementById("query")
    .append(
      fold("The query behind this page", code(query), code(json(variables))),
      h(
        "p",
        joined([
          h("a", { href: inConsole(query, json(variables)) }, "Open in the console"),
          pinned,
          cost != null && `cost ${count(cost)}`,
        ]),
      ),
    );
}
