// What the two kinds of comparison share.
import { withPosition } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { heading } from "./basics.js";

const KINDS = [
  ["/compare", "Two runs"],
  ["/speedup", "Projects, kernels or commits"],
];

export const comparisonHeading = () =>
  heading(
    [],
    "Compare",
    h(
      "nav.badges",
      { "aria-label": "What to compare" },
      KINDS.map(([path, text]) =>
        h("a.button", { href: withPosition(path), "aria-current": path === location.pathname && "page" }, text),
      ),
    ),
  );

/** Whether two runs' 95% intervals meet; undefined unless both have one. */
export function intervalsMeet(runs) {
  const [a, b] = runs.map(({ primary }) => primary.confidence95);
  return a && b ? a.low <= b.high && b.low <= a.high : undefined;
}

/** `by` is `project`, `kernel` or `commit`. */
export const speedupAddress = (by, candidate, baseline, more) =>
  withPosition("/speedup", { by, candidate, baseline, ...more });
