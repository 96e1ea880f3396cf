// Values as text.

const NANOSECONDS_IN = new Map(Object.entries({ s: 1e9, ms: 1e6, µs: 1e3, ns: 1 }));

export const count = (value) => value.toLocaleString("en-US");

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const number = (value, digits = 4) => value.toLocaleString("en-US", { maximumSignificantDigits: digits });

/** The number and its unit, apart. A time takes the unit that suits `like`. */
export function scaled(value, unit, { like = value, digits } = {}) {
  const given = NANOSECONDS_IN.get(unit);
  if (!given) return [number(value, digits), unit];
  const [name, size] = [...NANOSECONDS_IN].find(([, size]) => Math.abs(like) * given >= size) ?? ["ns", 1];
  return [number((value * given) / size, digits), name];
}

export const quantity = (measurement, digits) =>
  measurement ? scaled(measurement.value, measurement.unit, { digits }).join(" ") : "no value";

/** Enough digits to tell close neighbours apart. */
export const exactQuantity = (measurement) => quantity(measurement, 6);

export const statisticOf = (measured) => (measured?.statistic === "unspecified" ? null : measured?.statistic);

export function interval({ value, unit, confidence95 }) {
  if (!confidence95) return null;
  return `${scaled(confidence95.low, unit, { like: value })[0]} to ${scaled(confidence95.high, unit, { like: value }).join(" ")}`;
}

export const gap = (share) => (share >= 1 ? `${number(share + 1, 3)}×` : `+${number(share * 100, 2)}%`);

/** A ratio of 1 or more, with enough digits to tell it from 1. */
export const times = (ratio) => `${number(ratio, ratio < 1.01 ? 5 : 3)}×`;

/** A size that is lower is better, and no faster. */
export const betterIn = (unit) => (NANOSECONDS_IN.has(unit) || /\/s$|[a-z]ps$/i.test(unit) ? "faster" : "better");

export const day = (time) => time.slice(0, 10);

export const moment = (time) => `${day(time)} ${time.slice(11, 16)} UTC`;

export const shortDigest = (digest) => digest.slice("sha256:".length).slice(0, 12);

export const shortRevision = (revision) => revision?.replace(/^([0-9a-f]{8})[0-9a-f]{32}$/, "$1");

export const actorName = (actor) => actor?.name ?? "Unnamed";

/** `NOT_PASSED`, `ComparisonGroup` and `formFactor` as words in a sentence's case. */
export function words(name) {
  const text = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return (text.charAt(0).toUpperCase() + text.slice(1)).replace(/\b(gpu|cuda|ecc|url)\b/gi, (word) =>
    word.toUpperCase(),
  );
}

export function nameOf(node) {
  const digest = node.digest ?? node.key;
  if (node.__typename === "Correction") return words(node.correctionKind ?? node.kind);
  if (node.__typename === "Actor") return actorName({ name: node.actorName });
  return (
    node.title ??
    (node.manifest ?? node).metadata?.name ??
    node.name ??
    (digest ? shortDigest(digest) : words(node.__typename))
  );
}

export const gpuName = (gpu) => gpu?.name ?? "Unknown GPU";

export const json = (value) => JSON.stringify(value, null, 2);
