// The checks that this browser makes. Each ends as `{ claim, outcome, why }`: "good", "bad", "warn" if it could not
// be made, or "plain" if there was nothing to check.
import { count, moment } from "./format.js";
import { differences, isNamedBy, readEntries } from "./logged.js";
import { isIncluded, isSigned, readCheckpoint } from "./merkle.js";
import { isOneHistory, known, remember } from "./trust.js";

const NO_CRYPTOGRAPHY = "Browsers offer cryptography only over HTTPS and on localhost.";

/** An answer that cannot even be read fails. Only what is no fault of the answer leaves a check unmade. */
async function check(claim, why, holds) {
  if (!crypto.subtle) return { claim, outcome: "warn", why: NO_CRYPTOGRAPHY };
  try {
    return (await holds()) ? { claim, outcome: "good" } : { claim, outcome: "bad", why };
  } catch (error) {
    const isUnmade = error.name === "NotSupportedError" || error.extensions?.code === "UNREACHABLE";
    return isUnmade ? { claim, outcome: "warn", why: error.message } : { claim, outcome: "bad", why };
  }
}

export const outcomeOf = (checks) =>
  ["bad", "warn"].find((each) => checks.some(({ outcome }) => outcome === each)) ?? "good";

/** `notes()` gives the checkpoints, the one at this page's position first. */
export async function checkLog(served, notes) {
  const key = known.pinned ? known.key : served;
  const checkpoints = () => notes().map(readCheckpoint);
  const whose = known.pinned ? "The key that you pinned" : "This server's key";
  const signed = await check(`${whose} signed the log's root hash.`, `${whose} did not sign this log.`, async () =>
    (await Promise.all(checkpoints().map((each) => isSigned(each, key)))).every(Boolean),
  );
  const claim = known.checkpoint
    ? `The log agrees with the ${count(readCheckpoint(known.checkpoint).size)} entries that this browser saw before.`
    : "This browser has not seen the log before. From now on it will notice a rewrite.";
  if ((known.key ?? served) !== served) {
    const why = `The log's key is not the one that ${known.pinned ? "you pinned" : "this browser saw here before"}.`;
    return [
      signed,
      { claim: "The log's key is unchanged.", outcome: known.pinned ? "bad" : "warn", why, ofTrust: true },
    ];
  }
  const why = "The log does not extend what this browser saw before: it was rewritten, or set back.";
  const grown = await check(claim, why, () => isOneHistory(checkpoints()));
  if (outcomeOf([signed, grown]) === "good") remember(key, checkpoints()[0]);
  const isFirst = !known.checkpoint && grown.outcome === "good";
  return [signed, { ...grown, ...(isFirst && { outcome: "plain" }), ofTrust: true }];
}

/** Also gives the `differing` values, for a page that fails. */
export async function checkRun(ref, run, log) {
  let bundle, entries;
  let differing = [];
  const included = await check(
    "The log's entries about this run are under its root hash.",
    "The entries that the server gave are not proved to be in the log.",
    async () => {
      bundle = JSON.parse(run.bundle);
      entries = await readEntries(bundle.entries);
      const checkpoint = readCheckpoint(bundle.checkpoint);
      return (await Promise.all(bundle.entries.map((entry) => isIncluded(entry, checkpoint)))).every(Boolean);
    },
  );
  const own = entries?.find(({ digest }) => digest === run.digest);
  const named = await check(
    `This is the run that the address names${own ? `: entry ${count(own.index)}, logged ${moment(own.time)}` : ""}.`,
    "The server answered with another run than the address names.",
    () => own && isNamedBy(ref, run.digest, entries),
  );
  const shown = await check(
    "The result, time, GPU, manifests, links, origins and corrections on this page are those of the entries.",
    "What the server shows is not what its log says.",
    async () => (differing = await differences(run, entries)).length === 0,
  );
  const ofLog = await checkLog(log.verifierKey, () => [log.checkpoint, bundle.checkpoint]);
  return { checks: [named, shown, included, ...ofLog], differing };
}
