import { parameter } from "../lib/addresses.js";
import { count, counted } from "../lib/format.js";
import { heading, link, note, pager, table } from "../parts/basics.js";

export const variables = () => ({ after: parameter("after") });

const COLUMNS = [
  ["Operation", (operation) => link(operation), "main"],
  ["Family", (operation) => operation.family],
  ["Workloads", (operation) => count(operation.workloads.totalCount), "number"],
];

export const render = ({ operations }) => [
  heading([], "Operations", note(`${counted(operations.totalCount, "operation")}, in order of arrival.`)),
  table(COLUMNS, operations.nodes),
  pager(operations),
];
