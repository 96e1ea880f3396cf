// GraphiQL, from this server's own copy. What a link puts in it runs only when asked: it may be a mutation.
import { inConsole } from "../lib/addresses.js";
import { request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { code, heading, mono, note } from "../parts/basics.js";

const FOLDER = document.body.dataset.graphiql;
const SCRIPTS = ["react.production.min.js", "react-dom.production.min.js", "graphiql.min.js"]; // run in this order
const EXAMPLE = `# Ctrl+Enter runs it, and Ctrl+Space completes.
# The top button on the left opens the docs.
{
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

const notInstalled = () => [
  heading([], "The console is not installed"),
  note(
    "This server downloads GraphiQL when it first starts, and does not have it yet. If that lasts, its log says why: start it again with a network, or name a mirror in ",
    mono("GRAPH_API_MAVEN_URL"),
    ". The API works without it:",
  ),
  code(`curl ${location.origin}/graphql -H 'Content-Type: application/json' -d '{"query": "{ runs { totalCount } }"}'`),
];

const loaded = (element) =>
  new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));

export async function render() {
  if (!(await request(`${FOLDER}/graphiql.min.css`, { method: "HEAD" })).ok) return notInstalled();
  await Promise.all([
    loaded(h("link", { rel: "stylesheet", href: `${FOLDER}/graphiql.min.css` })),
    ...SCRIPTS.map((name) => loaded(Object.assign(h("script", { src: `${FOLDER}/${name}` }), { async: false }))),
  ]);
  const given = new URLSearchParams(location.hash.slice(1));
  const shown = { query: given.get("query") ?? EXAMPLE, variables: given.get("variables") ?? "" };
  const keep = (name) => (text) => {
    shown[name] = text;
    history.replaceState(null, "", inConsole(shown.query, shown.variables));
  };
  const element = h("div.console");
  const editor = window.React.createElement(window.GraphiQL, {
    ...shown,
    // The token goes as on every page, so that GraphiQL never stores it.
    fetcher: ({ query, variables, operationName }) => send(query, variables, { operationName }),
    isHeadersEditorEnabled: false,
    shouldPersistHeaders: false,
    onEditQuery: keep("query"),
    onEditVariables: keep("variables"),
  });
  window.ReactDOM.createRoot(element).render(editor);
  return [h("h1.unseen", "Console"), element];
}
