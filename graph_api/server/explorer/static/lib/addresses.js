// What this page's address says, and the addresses of other pages. Every one of them keeps `asOf`.

const parameters = new URLSearchParams(location.search);

export const parameter = (name) => parameters.get(name)?.trim() || undefined;

/** What follows the first part of the path, as in `/runs/REF`. */
export const pathRef = () => decodeURIComponent(location.pathname.split("/").slice(2).join("/"));

export function withPosition(path, wanted = {}) {
  const given = Object.entries({ asOf: parameter("asOf"), ...wanted }).filter(([, value]) => value);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** This page with other parameters. A cursor belongs to one list at one position, so it is not carried over. */
export const changed = (changes, path = location.pathname) =>
  withPosition(path, { ...Object.fromEntries(parameters), after: undefined, back: undefined, ...changes });

/** Whether this page is read at a position of its own: the one asked for, or the one that its cursor carries. */
export const isEarlier = () => Boolean(parameter("asOf") || parameter("after"));

const OWN_PAGES = { Run: "runs", Operation: "operations", Workload: "workloads", ComparisonGroup: "groups" };

export function addressOf(node) {
  const folder = OWN_PAGES[node.__typename];
  const ref = folder ? (node.digest ?? node.key ?? node.id) : node.id;
  return withPosition(`/${folder ?? "nodes"}/${encodeURIComponent(ref).replaceAll("%3A", ":")}`);
}

export const viewOf = (view, { digest }, wanted) =>
  withPosition(`/${view}/${encodeURIComponent(digest).replace("%3A", ":")}`, wanted);

export const comparing = (a, b) => withPosition("/compare", { a: a.digest, b: b?.digest });

export const inConsole = (query, variables) =>
  `${withPosition("/console")}#${new URLSearchParams({ query, variables })}`;

/** An address from the data, if it is one that a browser may follow. */
export const webAddress = (text) => (/^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : null);
