// How a run appears in a list.
import { h } from "../lib/dom.js";
import { count, day, gpuName, quantity, statisticOf, words } from "../lib/format.js";
import { badge, link, note, stacked, table } from "./basics.js";

export const statusBadge = ({ status }) => badge(words(status), status === "PASSED" ? "good" : "bad");

export const exclusionBadges = ({ exclusions }) => exclusions.map((reason) => badge(words(reason), "bad"));

export const rankOf = (run) =>
  run.rank ? h(run.rank === 1 ? "span.rank.first" : "span.rank", `#${count(run.rank)}`) : exclusionBadges(run);

export const entrantOf = (run) =>
  run.implementation.project?.name ?? run.implementation.title ?? run.title ?? "Unnamed";

export const runTable = (runs) =>
  runs.length
    ? table(
        [
          ["Run", (run) => stacked(link(run), gpuName(run.environment.gpu), run.source?.name), "main"],
          ["Result", (run) => stacked(quantity(run.primary), statisticOf(run.primary)), "number"],
          ["In its group", rankOf, "number"],
          ["Observed", (run) => day(run.observedAt), "number.wide"],
        ],
        runs,
      )
    : note("No runs.");
