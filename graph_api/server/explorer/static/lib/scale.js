// Places values along an axis, as percentages, so that a chart fits any width without scaling its text.

const MOST_TICKS = 5;

function evenTicks(low, high) {
  const rough = (high - low) / (MOST_TICKS - 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function logTicks(low, high) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const powers = Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
  const within = (factors) =>
    powers.flatMap((power) => factors.map((each) => each * power)).filter((each) => each >= low && each <= high);
  const ticks =
    [
      [1, 2, 5],
      [1, 3],
    ]
      .map(within)
      .find((each) => each.length <= MOST_TICKS) ?? within([1]);
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / MOST_TICKS) === 0);
}

/** For positive values. Logarithmic when they span more than a factor of ten. `at` runs from `start` to `end`. */
export function scaleOf(values, start = 3, end = 97) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  const logarithmic = high / low > 10;
  const margin = logarithmic ? 0 : (high - low) * 0.08 || high * 0.1;
  [low, high] = [Math.max(low - margin, 0), high + margin];
  const along = logarithmic ? Math.log : (value) => value;
  const share = (value) => (along(Math.min(Math.max(value, low), high)) - along(low)) / (along(high) - along(low));
  return {
    logarithmic,
    ticks: (logarithmic ? logTicks : evenTicks)(low, high),
    at: (value) => `${start + share(value) * (end - start)}%`,
  };
}
