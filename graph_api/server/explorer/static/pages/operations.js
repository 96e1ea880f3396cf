import { parameter } from "../lib/addresses.js";
import { count, counted } from "../lib/format.js";
import { heading, link, note, table } from "../parts/basics.js";
import { pager } from "../parts/pager.js";

export const variables = () => ({ after: parameter("after") });

const COLUMNS = [
  ["Operation", (operation) => link(operation), "main"],
  ["Family", (operation) => operation.family],
  ["Workloads", (operation) => count(operation.workloads.totalCount), "number"],
];

export const render = ({ operations }) => [
  heading([], "Operations", note(`${counted(operations.totalCount, "operation")}, in order of arrival.`)),
  operations.nodes.length > 0 && table(COLUMNS, operations.nodes),
  pager(operations, { csv: ["operations", (data) => data.operations] }),
];
