// A manifest's content as rows for `facts`. Reading the manifest itself shows all that its source published.
import { h, joined } from "../lib/dom.js";
import { count, statisticOf, words } from "../lib/format.js";
import { mono, note, outside } from "./basics.js";

function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return Number.isInteger(value) ? count(value) : String(value);
  if (Array.isArray(value)) return joined(value.map(shown), value.some(isRecord) ? "; " : ", ");
  if (isRecord(value))
    return joined(
      Object.entries(value).map(([name, inner]) => [name, " ", shown(inner)]),
      ", ",
    );
  return value?.startsWith("sha256:") ? mono(value) : outside(value);
}

const isRecord = (value) => value instanceof Object && !Array.isArray(value);

const FIELDS_THAT_NEED_THEIR_PARENT = new Set(["name", "version", "repository", "commit", "digest", "specDigest"]);

/** One row for each field, and for each field of a section such as `hardware`. */
export const rowsOf = (record) =>
  Object.entries(record ?? {}).flatMap(([name, value]) =>
    isRecord(value)
      ? Object.entries(value).map(([inner, each]) => [labelOf(name, inner), shown(each)])
      : [[words(name), shown(value)]],
  );

const labelOf = (parent, name) => words(FIELDS_THAT_NEED_THEIR_PARENT.has(name) ? `${parent}_${name}` : name);

// Text reaches a digest as a hash, and is kept in a label.
const scalarText = ({ metadata }, name, { dtype, value }) =>
  dtype === "hashed" ? (metadata.labels?.[name] ?? "text that is not public") : `${dtype} ${value}`;

/** A workload's dtypes and scalars, each in a few words. */
export function settingsOf({ manifest }) {
  const { tensors = {}, scalars = {} } = manifest.spec;
  const dtypes = new Set(Object.values(tensors).map(({ dtype }) => dtype));
  return [
    ...dtypes,
    ...Object.entries(scalars).map(([name, scalar]) => `${name} = ${scalarText(manifest, name, scalar)}`),
  ];
}

export function workloadRows({ manifest }) {
  const { axes = {}, tensors = {}, scalars = {}, cases, aggregation, correctness } = manifest?.spec ?? {};
  const sizes = (each) =>
    Object.entries(each)
      .map(([name, size]) => `${name} = ${size}`)
      .join(" · ");
  return [
    ...Object.entries(axes).map(([name, size]) => [mono(name), shown(size)]),
    ...Object.entries(tensors).map(([name, { dtype, shape }]) => [mono(name), mono(`${dtype} [${shape.join(", ")}]`)]),
    ...Object.entries(scalars).map(([name, scalar]) => [mono(name), mono(scalarText(manifest, name, scalar))]),
    [
      "Cases",
      cases &&
        h(
          "details",
          h("summary", `Suite of ${count(cases.length)}`),
          cases.map((each) => h("small", sizes(each.axes))),
        ),
    ],
    ["Combined as", aggregation && joined([statisticOf(aggregation), aggregation.metric], " ")],
    ...rowsOf(correctness),
  ];
}

export const onlyDigest = (node) => !node.manifest && note("Known only by digest: no file here holds its manifest.");
