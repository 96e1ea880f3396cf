// Places values along an axis, as percentages, so that a chart fits any width without scaling its text.

const MOST_TICKS = 6;
const DAY = 86_400_000;

/** The finest of these sets of ticks that is not too many. */
const finest = (sets) => sets.find((ticks) => ticks.length <= MOST_TICKS);

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function evenTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / MOST_TICKS));
  return finest([1, 2, 2.5, 5, 10, 20].map((factor) => multiples(factor * power, low, high)));
}

export const thinned = (ticks) => ticks.filter((_, index) => index % Math.ceil(ticks.length / MOST_TICKS) === 0);

function logTicks(low, high) {
  const powers = multiples(1, Math.log10(low) - 1, Math.log10(high)).map((exponent) => 10 ** exponent);
  const within = (factors) =>
    powers.flatMap((power) => factors.map((each) => each * power)).filter((each) => each >= low && each <= high);
  return finest([within([1, 2, 5]), within([1, 3]), thinned(within([1]))]);
}

/** `at(value)` runs from `start` to `end`. */
function placing(low, high, [start, end], along = (value) => value) {
  const share = (value) => (along(Math.min(Math.max(value, low), high)) - along(low)) / (along(high) - along(low));
  return (value) => `${start + (high > low ? share(value) : 0.5) * (end - start)}%`;
}

export const ACROSS = [3, 97];
export const UPWARD = [96, 4];

/** Logarithmic when the values are positive and span more than a factor of ten. */
export function scaleOf(values, range = ACROSS) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  const logarithmic = low > 0 && high / low > 10;
  // Values a hair apart would give ticks that all read the same.
  const margin = logarithmic ? 0 : Math.max((high - low) * 0.08, high * 0.001) * (high > low ? 1 : 100) || 1;
  [low, high] = [Math.max(low - margin, 0), high + margin];
  return {
    logarithmic,
    ticks: (logarithmic ? logTicks : evenTicks)(low, high),
    at: placing(low, high, range, logarithmic ? Math.log : undefined),
  };
}

/** Logarithmic, with 1 in the middle, so that twice as fast and twice as slow look alike. */
export function ratioScale(ratios, range = ACROSS) {
  const widest = Math.max(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
  const step = [1.01, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 3, 5].find((each) => each ** 2 >= widest);
  const factor = step ?? 10 ** Math.ceil(Math.log10(widest) / 2);
  const ticks = [-2, -1, 0, 1, 2].map((power) => factor ** power);
  return { logarithmic: true, ticks, at: placing(ticks[0], ticks.at(-1), range, Math.log) };
}

/** For the places 0, 1, 2… of a sequence. */
export const placeScale = (length) => ({
  ticks: thinned([...Array(length).keys()]),
  at: placing(0, length - 1, ACROSS),
});

/** For times in milliseconds. It has its own `label`, since that depends on the span. */
export function timeScale(times) {
  const [low, high] = [Math.min(...times), Math.max(...times)];
  const [start, end] = high - low < 5 * DAY ? [5, 16] : [0, 10];
  return {
    ticks: high > low ? [0, 1, 2, 3, 4].map((index) => low + (index * (high - low)) / 4) : [low],
    at: placing(low, high, ACROSS),
    label: (time) => new Date(time).toISOString().slice(start, end).replace("T", " "),
  };
}
