// The schema's documentation, from introspection.
import { h, joined } from "../lib/dom.js";
import { mono, note } from "./basics.js";

const prose = (text) => text?.split("`").map((part, index) => (index % 2 ? mono(part) : part));
const membersOf = (type) => type.fields ?? type.inputFields ?? type.enumValues ?? [];

export function schemaBrowser(allTypes) {
  const types = new Map(allTypes.filter(({ name }) => !name.startsWith("__")).map((type) => [type.name, type]));
  const view = h("div.reference", { tabindex: -1 });

  function typeLink({ kind, name, ofType }) {
    if (kind === "NON_NULL") return [typeLink(ofType), "!"];
    if (kind === "LIST") return ["[", typeLink(ofType), "]"];
    function onclick() {
      showType(name);
      view.focus();
    }
    return h("button.type", { type: "button", onclick }, name);
  }

  const member = ({ name, type, defaultValue, description, args = [] }, owner) =>
    h(
      "li",
      h(
        "code",
        owner && [typeLink(owner), "."],
        h("b", name),
        type && [": ", typeLink(type)],
        defaultValue && ` = ${defaultValue}`,
      ),
      h("small", prose(description)),
      args.length > 0 &&
        h(
          "ul",
          args.map((each) => member(each)),
        ),
    );

  function show(...content) {
    view.replaceChildren(h("div", content));
    view.scrollTop = 0;
  }

  function showType(name) {
    const type = types.get(name);
    const kinds = type.possibleTypes && note("One of ", joined(type.possibleTypes.map(typeLink), ", "));
    show(
      h("h3", name),
      note(prose(type.description)),
      kinds,
      h(
        "ul",
        membersOf(type).map((each) => member(each)),
      ),
    );
  }

  function oninput({ target }) {
    const text = target.value.trim().toLowerCase();
    if (!text) return showType("Query");
    const matches = ({ name }) => name.toLowerCase().includes(text);
    const all = [...types.values()];
    const found = [
      ...all.filter(matches).map((type) => h("li", typeLink(type), h("small", prose(type.description)))),
      ...all.flatMap((type) =>
        membersOf(type)
          .filter(matches)
          .map((each) => member({ ...each, args: [] }, type)),
      ),
    ];
    show(found.length ? h("ul", found) : note("No type or field has that name."));
  }

  showType("Query");
  return h(
    "aside.schema",
    { "aria-label": "Schema" },
    h("input", { type: "search", placeholder: "Find a type or field", "aria-label": "Find a type or field", oninput }),
    h(
      "p",
      joined(["Query", "Mutation", "Subscription"].filter((name) => types.has(name)).map((name) => typeLink({ name }))),
    ),
    view,
  );
}
