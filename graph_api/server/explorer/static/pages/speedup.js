// One project, kernel or commit against another, paired inside comparison groups.
import { changed, comparing, parameter } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { FILTERS, runFilter } from "../lib/filters.js";
import { betterIn, count, counted, exactQuantity, gpuName, number, shortRevision, times } from "../lib/format.js";
import { badge, callout, link, note, section, stacked, table } from "../parts/basics.js";
import { ratioBars } from "../parts/charts.js";
import { comparisonHeading } from "../parts/comparing.js";
import { gpuChoice } from "../parts/fastest.js";
import { addressForm, chips, choice, field } from "../parts/forms.js";
import { pager } from "../parts/pager.js";
import { entrantLine, unconfirmedBadge } from "../parts/runs.js";

const KINDS = [
  ["project", "Projects"],
  ["kernel", "Kernels"],
  ["commit", "Commits"],
];
const by = KINDS.find(([kind]) => kind === parameter("by"))?.[0] ?? "project";
const [candidate, baseline] = ["candidate", "baseline"].map((side) => shortRevision(parameter(side)));

export const variables = () => ({
  candidate: { ...runFilter(), [by]: parameter("candidate") },
  baseline: { ...runFilter(), [by]: parameter("baseline") },
  pairing: by === "commit" ? "SAME_KERNEL" : "BEST",
  given: Boolean(candidate && baseline),
  after: parameter("after"),
});

export function retry({ projects, gpus } = {}) {
  const side = {
    required: true,
    suggested: projects?.nodes.map(({ slug }) => slug),
    placeholder: "A slug, a name or a commit",
  };
  return [
    addressForm("Compare", [
      choice("Compare", "by", KINDS, by),
      field("Candidate", "candidate", side),
      field("Against the baseline", "baseline", side),
      gpuChoice(gpus),
    ]),
    h("p.badges", chips(FILTERS.filter((name) => name !== "gpu"))),
  ];
}

function verdict(speedup) {
  const { geometricMean: mean, wins, losses, ties, candidateOnly, baselineOnly, unpairedKernels, pairs } = speedup;
  const unconfirmed = speedup.drawn.nodes.some((pair) => [pair.candidate, pair.baseline].some(unconfirmedBadge));
  const leftOut = [
    candidateOnly > 0 && `${counted(candidateOnly, "group")} that only ${candidate} has`,
    baselineOnly > 0 && `${counted(baselineOnly, "group")} that only ${baseline} has`,
    unpairedKernels > 0 && `${counted(unpairedKernels, "kernel")} at only one of the commits`,
  ].filter(Boolean);
  const omitted = leftOut.length > 0 && h("p", `Left out: ${leftOut.join("; ")}.`);
  if (!mean)
    return callout(
      "warn",
      "Nothing to compare",
      h("p", "They have no ranked runs with the same workload, protocol, environment and metric."),
      omitted,
    );
  const word = pairs.nodes.every((pair) => betterIn(pair.candidate.primary.unit) === "faster") ? "faster" : "better";
  const [ahead, behind] = mean > 1 ? [candidate, baseline] : [baseline, candidate];
  const pairing = by === "commit" ? "each kernel's latest runs at the two commits" : "the two sides' best runs";
  return callout(
    (mean > 1 ? wins && !losses : losses && !wins) && !unconfirmed ? "good" : "warn",
    mean === 1 ? "They are level" : `${ahead} is ${times(Math.max(mean, 1 / mean))} ${word} than ${behind}`,
    h(
      "p",
      `That is the geometric mean of ${counted(pairs.totalCount, "pair")}, which are ${pairing} in each comparison group.`,
    ),
    h(
      "p",
      `${candidate} wins ${count(wins)}, loses ${count(losses)} and ties ${count(ties)}.`,
      wins > 0 && losses > 0 && " So it depends on the workload.",
      wins + losses === 0 && mean !== 1 && " Every pair is within its noise, so do not rely on the difference.",
    ),
    unconfirmed && h("p", "Some of these runs name a source that has not confirmed them."),
    omitted,
  );
}

function pairTable({ nodes }) {
  const side = (run) => [link(run, exactQuantity(run.primary)), entrantLine(run)];
  const ratio = ({ ratio: value, candidate: a, baseline: b }) =>
    h(
      "a",
      { href: comparing(a, b), title: "Compare these runs" },
      badge(`${number(value, 3)}×`, a.rank === b.rank ? "plain" : value > 1 ? "good" : "bad"),
    );
  const columns = [
    ["Workload", ({ candidate: run }) => stacked(link(run.workload), gpuName(run.environment.gpu)), "main"],
    ["Candidate", (pair) => side(pair.candidate)],
    ["Baseline", (pair) => side(pair.baseline)],
    ["Ratio", ratio, "number"],
  ];
  return h("div.cards", table(columns, nodes));
}

function pairsOf({ drawn, pairs }) {
  const swapped = changed({ candidate: parameter("baseline"), baseline: parameter("candidate") });
  const isCut = drawn.nodes.length < pairs.totalCount;
  return section(
    "The pairs",
    note(
      joined(
        [
          isCut && `The chart has only the worst ${count(drawn.nodes.length)} of ${count(pairs.totalCount)}.`,
          h("a", { href: swapped }, "Swap the sides"),
        ],
        " ",
      ),
    ),
    ratioBars(
      drawn.nodes.map(({ ratio }) => ratio),
      `above 1×, ${candidate} is better`,
    ),
    pairTable(pairs),
    pager(pairs, { anchor: "#the-pairs", csv: ["pairs", (data) => data.speedup.pairs] }),
  );
}

export const render = (data) => [
  comparisonHeading(),
  retry(data),
  data.speedup
    ? [verdict(data.speedup), data.speedup.geometricMean && pairsOf(data.speedup)]
    : note(
        "Name two projects by slug, two kernels by name or two commits, to see by how much one beats the other wherever both ran.",
      ),
];
