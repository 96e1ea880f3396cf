// GraphiQL, from this server's own copy. What a link puts in it runs only when asked: it may be a mutation.
import { inConsole } from "../lib/addresses.js";
import { request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { code, heading, mono, note } from "../parts/basics.js";

const FOLDER = document.body.dataset.graphiql;
const WORKERS = { json: "json", graphql: "graphql" };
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
    mono("GRAPH_API_NPM_URL"),
    ". The API works without it:",
  ),
  code(`curl ${location.origin}/graphql -H 'Content-Type: application/json' -d '{"query": "{ runs { totalCount } }"}'`),
];

const loaded = (element) =>
  new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));

export async function render() {
  if (!(await request(`${FOLDER}/graphiql.css`, { method: "HEAD" })).ok) return notInstalled();
  window.MonacoEnvironment = {
    getWorker: (_, label) => new Worker(`${FOLDER}/${WORKERS[label] ?? "editor"}.worker.js`),
  };
  await Promise.all([
    loaded(h("link", { rel: "stylesheet", href: `${FOLDER}/graphiql.css` })),
    loaded(h("script", { src: `${FOLDER}/graphiql.js` })),
  ]);
  const given = new URLSearchParams(location.hash.slice(1));
  const shown = { query: given.get("query") ?? EXAMPLE, variables: given.get("variables") ?? "" };
  const keep = (name) => (text) => {
    shown[name] = text;
    history.replaceState(null, "", inConsole(shown.query, shown.variables));
  };
  const element = h("div.console");
  window.YogaGraphiQL.renderYogaGraphiQL(element, {
    ...shown,
    // The token goes as on every page, so that GraphiQL never stores it.
    fetcher: ({ query, variables, operationName }) => send(query, variables, { operationName }),
    isHeadersEditorEnabled: false,
    shouldPersistHeaders: false,
    onEditQuery: keep("query"),
    onEditVariables: keep("variables"),
    title: "GraphiQL",
    logo: " ",
  });
  return [h("h1.unseen", "Console"), element];
}
