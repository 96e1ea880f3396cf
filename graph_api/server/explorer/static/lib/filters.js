// The conditions on runs that this page's address holds, as the API's `RunFilter`.
import { parameter } from "./addresses.js";
import { problem } from "./api.js";

const AS_GIVEN = [
  ...["text", "operation", "operationFamily", "tag", "workload", "dtype", "gpu"],
  ...["kernel", "implementation", "project", "commit", "language", "license"],
  ...["source", "sender", "snapshot", "externalId", "status", "minEvidence", "observedAfter", "observedBefore"],
];
export const FILTERS = [...AS_GIVEN, "shape", "from", "to", "standing"];

function axisCondition(text) {
  const [, name, sign, size, last] = text.match(/^([\w.-]+)(=|<=|>=)(\d{1,15})(?:\.\.(\d{1,15}))?$/) ?? [];
  if (!name || (last && sign !== "="))
    throw problem("SHAPE_INVALID", `Expected a shape such as “m=4096 n>=1024 k=64..256”, found “${text}”.`);
  return last ? { name, min: +size, max: +last } : { name, [{ "=": "equals", ">=": "min", "<=": "max" }[sign]]: +size };
}

/** `m=4096, n >= 1,024, k=64..256` as a list of `AxisFilter`. */
export const shapeIn = (name) =>
  parameter(name)
    ?.replace(/(?<=\d),(?=\d{3}\b)/g, "")
    .replace(/\s*([<>]?=|\.\.)\s*/g, "$1")
    .split(/[\s,;·]+/)
    .filter(Boolean)
    .map(axisCondition);

/** The start of the day that is `days` after a parameter's, in milliseconds. */
function midnight(name, days) {
  const start = /^\d{4}-\d\d-\d\d$/.test(parameter(name)) ? Date.parse(parameter(name)) : NaN;
  if (Number.isNaN(start))
    throw problem("DATE_INVALID", `Expected “${name}” to be a date such as 2026-08-16, found “${parameter(name)}”.`);
  return start + days * 86_400_000;
}

/** `from` and `to` are whole days in UTC, and both count. */
export function runFilter() {
  const filter = Object.fromEntries(AS_GIVEN.filter(parameter).map((name) => [name, parameter(name)]));
  if (parameter("shape")) filter.axes = shapeIn("shape");
  if (parameter("from")) filter.observedAfter = new Date(midnight("from", 0) - 1).toISOString().replace("Z", "999Z");
  if (parameter("to")) filter.observedBefore = new Date(midnight("to", 1)).toISOString();
  if (parameter("standing")) filter[parameter("standing")] = true;
  return filter;
}
