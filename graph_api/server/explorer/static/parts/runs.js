// How a run appears in a list.
import { h, joined } from "../lib/dom.js";
import {
  count,
  day,
  gpuName,
  moment,
  quantity,
  shortDigest,
  shortRevision,
  statisticOf,
  words,
} from "../lib/format.js";
import { badge, link, note, stacked, table } from "./basics.js";

export const statusBadge = ({ status }) => badge(words(status), status === "PASSED" ? "good" : "bad");

export const exclusionBadges = ({ exclusions }) => exclusions.map((reason) => badge(words(reason), "bad"));

export const unconfirmedBadge = ({ source, sourceNative }) =>
  !source &&
  sourceNative &&
  badge("Unconfirmed source", "warn", `Its sender does not speak for ${sourceNative.source}.`);

export const rankOf = (run) =>
  run.rank ? h(run.rank === 1 ? "span.rank.first" : "span.rank", `#${count(run.rank)}`) : exclusionBadges(run);

/** The code that ran. */
export const entrantOf = (run) => run.implementation.title ?? run.title ?? shortDigest(run.digest);

/** Its project and revision, unless its name has them. */
export function creditOf(run) {
  const { project, revision } = run.implementation;
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return [project?.name, shortRevision(revision)].filter(
    (part) => part && !plain(entrantOf(run)).includes(plain(part)),
  );
}

const named = (run, ...when) => stacked(link(run, entrantOf(run)), ...creditOf(run), ...when, unconfirmedBadge(run));

export const entrant = (run) => named(run, day(run.observedAt));

/** A function that names each of these runs. Those that would read the same get what tells them apart. */
export function entrantsAmong(runs) {
  const usual = (run) => [entrantOf(run), ...creditOf(run), day(run.observedAt)];
  const alike = Map.groupBy(runs, (run) => usual(run).join());
  return (run) => {
    const twins = alike.get(usual(run).join());
    const isAlone = (of) => twins.filter((each) => of(each) === of(run)).length === 1;
    const own = isAlone(({ title }) => title)
      ? run.title
      : !isAlone(({ observedAt }) => moment(observedAt)) && shortDigest(run.digest);
    return twins.length > 1 ? named(run, moment(run.observedAt), own) : entrant(run);
  };
}

/** The leader of a group, in small type. */
export const entrantLine = (run) => h("small", joined([entrantOf(run), ...creditOf(run), unconfirmedBadge(run)]));

export const runTable = (runs) =>
  runs.length
    ? table(
        [
          [
            "Run",
            (run) => stacked(link(run), gpuName(run.environment.gpu), run.source?.name, unconfirmedBadge(run)),
            "main",
          ],
          ["Result", (run) => stacked(quantity(run.primary), statisticOf(run.primary)), "number"],
          ["In its group", rankOf, "number"],
          ["Observed", (run) => day(run.observedAt), "number.wide"],
        ],
        runs,
      )
    : note("No runs.");
