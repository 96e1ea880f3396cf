// What surrounds every page: search, the as-of control, the token, and the query behind the page.
import { changed, inConsole, parameter, withPosition } from "../lib/addresses.js";
import { token } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { count, json } from "../lib/format.js";
import { code, fold, form, note } from "./basics.js";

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
  const help = "For a private server, and for writes from the console. It is kept until this tab closes.";
  return oneFieldForm("Access token", field, help, "Use", (value) => {
    token.set(value);
    location.reload();
  });
}

function positionForm() {
  const field = { value: parameter("asOf"), placeholder: "5000 or 2026-08-16" };
  const help =
    "See every page as it stood then. A date means the end of that day in UTC. Leave it empty for the latest.";
  return oneFieldForm("Log size, date or time", field, help, "Go", (value) => {
    const asOf = /^\d{4}-\d\d-\d\d$/.test(value)
      ? `${value}T23:59:59.999999Z`
      : value.replace(/^[\d,]+$/, (size) => size.replaceAll(",", ""));
    location.assign(changed({ asOf }) + location.hash);
  });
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
    if (each.pathname === location.pathname) each.setAttribute("aria-current", "page");
    each.href = withPosition(each.pathname);
  }
  const asOf = popover(["As of ", h("b", { id: "size" }, parameter("asOf") ? "…" : "now")], positionForm());
  const key = popover(token.get() ? "Token set" : "Token", tokenForm());
  document.getElementById("tools").append(searchForm("Search  /"), ...asOf, ...key);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    [...document.querySelectorAll(".search input[name=q]")].at(-1).focus();
  });
}

export function drawPosition(logSize) {
  if (!parameter("asOf") || logSize == null) return;
  document.getElementById("size").textContent = count(logSize);
  const back = h("a", { href: changed({ asOf: undefined }) + location.hash }, "Back to the latest");
  document
    .getElementById("position")
    .append(h("p", `This is the store as it stood at log size ${count(logSize)}. `, back));
}

export function drawQuery(query, variables, { logSize, cost } = {}) {
  const pinned = logSize != null && [
    "read at ",
    h("a", { href: changed({ asOf: String(logSize), after: parameter("after") }) }, `log size ${count(logSize)}`),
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
