// Forms whose fields are this page's parameters, so that what is chosen stays in the address.
import { changed, parameter } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";

/** `suggested` values are offered, and any other may be typed. */
export function field(label, name, { suggested = [], ...attributes } = {}) {
  const list = suggested.length > 0 && `suggested-${name}`;
  const input = h("input", {
    name,
    value: parameter(name),
    list,
    spellcheck: "false",
    autocapitalize: "off",
    ...attributes,
  });
  const options = [...new Set(suggested)].filter(Boolean).map((value) => h("option", { value }));
  return h("label", label, input, list && h("datalist", { id: list }, options));
}

/** `options` are `[value, text]`. One that only the address has is kept. */
export function choice(label, name, options, chosen = parameter(name) ?? "") {
  const all = options.some(([value]) => value === chosen) || !chosen ? options : [...options, [chosen, chosen]];
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("label", label, h("select", { name }, all.map(option)));
}

export const anyOf = (values, text = (value) => value) => [
  ["", "Any"],
  ...[...new Set(values)].filter(Boolean).map((value) => [value, text(value)]),
];

export const shapeField = (label = "Shape", name = "shape", placeholder = "m=4096 n>=1024") =>
  field(label, name, { placeholder });

/** The parameters that it has no field for stay as they are. */
export function addressForm(action, fields, { path, selector = "form.fields" } = {}) {
  function onsubmit(event) {
    event.preventDefault();
    location.assign(changed(Object.fromEntries(new FormData(event.target)), path));
  }
  return h(selector, { onsubmit }, fields, h("button.primary", action));
}

/** A button for each of these parameters that is set, which takes it away. */
export const chips = (names) =>
  names.filter(parameter).map((name) => {
    const text = `${words(name)}: ${parameter(name).replace(/^(sha256:.{12}).+/, "$1…")} ×`;
    return h("a.button", { href: changed({ [name]: undefined }), title: "Remove this filter" }, text);
  });
