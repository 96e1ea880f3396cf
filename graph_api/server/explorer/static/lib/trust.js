// What this browser knows of this server's log: its key, whether the visitor pinned that, and its largest checkpoint.
import { isEarlier } from "./addresses.js";
import { dataOf, operationIn } from "./api.js";
import { isConsistent, readCheckpoint } from "./merkle.js";

const stored = () => JSON.parse(localStorage.getItem("log")) ?? {};
const store = (known) => localStorage.setItem("log", JSON.stringify(known));

/** Read before the page asks, so that nothing another tab has seen since counts against the answer. */
export const known = stored();

export const forget = () => localStorage.removeItem("log");

export const pin = (key) => store({ ...(key === known.key && known), key, pinned: true });

export function remember(key, checkpoint) {
  const now = stored();
  const isNewer = !now.checkpoint || readCheckpoint(now.checkpoint).size < checkpoint.size;
  if ((now.key ?? key) === key && isNewer) store({ ...now, key, checkpoint: checkpoint.note });
}

async function proofBetween(older, newer) {
  if (older.size === newer.size) return [];
  const query = await operationIn("requests/consistency");
  return (await dataOf(query, { fromSize: older.size }, { asOf: String(newer.size) })).log.consistencyProof;
}

/** Whether these checkpoints and the one seen before are of one history. The first is the page's own position. */
export async function isOneHistory(checkpoints) {
  const seen = known.checkpoint ? [readCheckpoint(known.checkpoint)] : [];
  if (!isEarlier() && seen.some(({ size }) => size > checkpoints[0].size)) return false;
  const inOrder = [...checkpoints, ...seen].toSorted((a, b) => a.size - b.size);
  for (const [index, newer] of inOrder.slice(1).entries())
    if (!(await isConsistent(inOrder[index], newer, await proofBetween(inOrder[index], newer)))) return false;
  return true;
}
