// Values as text.

const NANOSECONDS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

export const count = (value) => value.toLocaleString("en-US");

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const number = (value, digits = 4) => value.toLocaleString("en-US", { maximumSignificantDigits: digits });

/** The number and its unit, apart. A time takes the unit that suits `like`. */
export function scaled(value, unit, like = value) {
  if (unit !== "ns") return [number(value), unit];
  const [size, name] = NANOSECONDS.find(([size]) => Math.abs(like) >= size) ?? NANOSECONDS.at(-1);
  return [number(value / size), name];
}

export const quantity = (measurement) => (measurement ? scaled(measurement.value, measurement.unit).join(" ") : "no value");

export function interval({ value, unit, confidence95 }) {
  if (!confidence95) return null;
  return `${scaled(confidence95.low, unit, value)[0]} to ${scaled(confidence95.high, unit, value).join(" ")}`;
}

export const gap = (share) => (share >= 1 ? `${number(share + 1, 3)}×` : `+${number(share * 100, 2)}%`);

export const day = (time) => time.slice(0, 10);

export const moment = (time) => `${day(time)} ${time.slice(11, 16)} UTC`;

export const shortDigest = (digest) => digest.slice("sha256:".length).slice(0, 12);

/** `NOT_PASSED`, `ComparisonGroup` and `formFactor` as words in a sentence's case. */
export function words(name) {
  const text = name.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ").toLowerCase();
  return (text[0].toUpperCase() + text.slice(1)).replace(/\b(gpu|cuda|ecc|url)\b/gi, (word) => word.toUpperCase());
}

export function nameOf(node) {
  const digest = node.digest ?? node.key;
  if (node.__typename === "Correction") return words(node.correctionKind);
  return node.title ?? node.metadata?.name ?? node.name ?? (digest ? shortDigest(digest) : words(node.__typename));
}

export const gpuName = (gpu) => gpu?.name ?? "Unknown GPU";

export const json = (value) => JSON.stringify(value, null, 2);
