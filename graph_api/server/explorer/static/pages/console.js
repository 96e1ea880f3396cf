// A query console. What a link puts in it runs only when asked: it may be a mutation.
import { inConsole } from "../lib/addresses.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { json } from "../lib/format.js";
import { heading } from "../parts/basics.js";
import { schemaBrowser } from "../parts/schema.js";

const EXAMPLE = `{
  runs(first: 3) {
    nodes {
      title
      rank
      primary { value unit }
      origins { url }
    }
  }
}
`;

function parsed(variables) {
  try {
    return JSON.parse(variables.trim() || "{}");
  } catch (error) {
    throw new Error(`The variables are not JSON: ${error.message}`);
  }
}

export function render({ __schema: schema }) {
  const editor = (rows) => h("textarea", { rows, spellcheck: "false", autocapitalize: "off", wrap: "off" });
  const [query, variables] = [editor(15), editor(4)];
  const answer = h("pre.answer", { tabindex: 0, "aria-label": "Answer" });
  const status = h("small", { role: "status" }, "Ctrl+Enter runs it");

  function fill() {
    const given = new URLSearchParams(location.hash.slice(1));
    if (query.value && !given.has("query")) return;
    query.value = given.get("query") ?? EXAMPLE;
    variables.value = given.get("variables") ?? "";
  }

  async function onsubmit(event) {
    event.preventDefault();
    history.replaceState(null, "", inConsole(query.value, variables.value));
    [answer.textContent, status.textContent] = ["", "Running…"];
    const started = performance.now();
    try {
      const result = await send(query.value, parsed(variables.value));
      answer.textContent = json(result);
      status.textContent = `${result.errors ? "Answered with errors" : "Answered"} in ${Math.round(performance.now() - started)} ms`;
    } catch (error) {
      status.textContent = error.message;
    }
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onsubmit(event);
  }

  fill();
  addEventListener("hashchange", fill);
  const controls = h("p.badges", h("button.primary", "Run"), status);
  const form = h(
    "form",
    { onsubmit, onkeydown },
    h("label", "Operation", query),
    h("label", "Variables", variables),
    controls,
    answer,
  );
  return [heading([], "Console"), h("div.console", form, schemaBrowser(schema.types))];
}
