// Digests, proofs and checkpoints, with the browser's own cryptography. It divides where RFC 9162 shifts, as
// JavaScript shifts only 32 bits.

const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const utf8 = (text) => new TextEncoder().encode(text);
const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
const nodeHash = (left, right) => sha256(Uint8Array.of(1, ...left, ...right));
const half = (number) => Math.floor(number / 2);

export const digestOf = async (text) => `sha256:${hex(await sha256(utf8(text)))}`;

/** RFC 8785, whose numbers and strings are JavaScript's own. */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value == null || typeof value !== "object") return JSON.stringify(value ?? null);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** What a C2SP checkpoint says. `isSigned` tells whether to believe it. */
export function readCheckpoint(note) {
  const [origin, size, root] = note.split("\n");
  return { note, origin, size: Number(size), root: fromBase64(root) };
}

/** Climbs from `node` of a level whose last is `last`. `left` is the hash without the siblings on the right. */
async function climb(start, node, last, siblings) {
  let [left, root] = [start, start];
  for (const sibling of siblings) {
    if (last === 0 || sibling.length !== 32) return null;
    if (node % 2 === 1 || node === last) {
      [left, root] = [await nodeHash(sibling, left), await nodeHash(sibling, root)];
      while (node % 2 === 0 && node > 0) [node, last] = [half(node), half(last)];
    } else root = await nodeHash(root, sibling);
    [node, last] = [half(node), half(last)];
  }
  return last === 0 ? { left: hex(left), root: hex(root) } : null;
}

/** RFC 9162, section 2.1.3.2. */
export async function isIncluded({ index, leaf, proof }, { size, root }) {
  if (!(Number.isInteger(index) && index >= 0 && index < size)) return false;
  const found = await climb(await sha256(utf8(`\0${leaf}`)), index, size - 1, proof.map(fromBase64));
  return found?.root === hex(root);
}

/** RFC 9162, section 2.1.4.2. */
export async function isConsistent(older, newer, proof) {
  if (older.size === 0) return true;
  if (older.size === newer.size) return hex(older.root) === hex(newer.root);
  let [node, last] = [older.size - 1, newer.size - 1];
  while (node % 2 === 1) [node, last] = [half(node), half(last)];
  const [start, ...siblings] = [...(node === 0 ? [older.root] : []), ...proof.map(fromBase64)];
  const found = start?.length === 32 && (await climb(start, node, last, siblings));
  return found?.left === hex(older.root) && found.root === hex(newer.root);
}

/** A C2SP signed note. A key starts with one byte for its algorithm, a signature with four for its key. */
export async function isSigned({ note, origin }, verifierKey) {
  const [name, , ...encoded] = verifierKey.split("+");
  const [text, signatures] = note.split("\n\n");
  const line = signatures.split("\n").find((each) => each.startsWith(`— ${name} `));
  if (origin !== name || !line) return false;
  const key = await crypto.subtle.importKey("raw", fromBase64(encoded.join("+")).slice(1), "Ed25519", false, [
    "verify",
  ]);
  return crypto.subtle.verify("Ed25519", key, fromBase64(line.split(" ").at(-1)).slice(4), utf8(`${text}\n`));
}
