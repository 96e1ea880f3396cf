// A whole list as CSV, read page by page with this page's own query.
import { asked, dataOf } from "./api.js";

export const MOST_ITEMS = 10_000;
const PAGE_SIZE = 100;

/** `{ a: { b: 1 } }` as `[["a.b", 1]]`. */
const flattened = (record, path = "") =>
  Object.entries(record).flatMap(([name, value]) => {
    if (name === "__typename" || value === null) return [];
    if (value.constructor === Object) return flattened(value, `${path}${name}.`);
    if (!Array.isArray(value)) return [[path + name, value]];
    return [
      [path + name, value.map((each) => each.id ?? (each instanceof Object ? JSON.stringify(each) : each)).join(" ")],
    ];
  });

/** A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. */
function cell(value = "") {
  const text = typeof value === "string" ? value.replace(/^(?=[=+\-@\t\r])/, "'") : String(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** `listIn(data)` is the connection, and `rowsOf(node)` the records that one of its nodes gives. */
export async function csvOf(listIn, rowsOf = (node) => [node]) {
  const nodes = [];
  for (let page; (page?.pageInfo.hasNextPage ?? true) && nodes.length < MOST_ITEMS;) {
    const variables = { ...asked.variables, first: PAGE_SIZE, after: page?.pageInfo.endCursor, listOnly: true };
    page = listIn(await dataOf(asked.query, variables, { asOf: String(asked.logSize) }));
    nodes.push(...page.nodes);
  }
  const rows = nodes.flatMap(rowsOf).map((row) => new Map(flattened(row)));
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const lines = [columns, ...rows.map((row) => columns.map((name) => row.get(name)))];
  return lines.map((line) => `${line.map((value) => cell(value)).join(",")}\r\n`).join("");
}
