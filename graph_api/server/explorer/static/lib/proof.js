// Checks a run's place in the log with the browser's own cryptography.

const utf8 = (text) => new TextEncoder().encode(text);
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const sha256 = async (...parts) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", await new Blob(parts).arrayBuffer()));

/** RFC 8785, whose numbers and strings are JavaScript's own. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

export async function holdsRun(leaf, digest) {
  const { apiVersion, kind, spec } = JSON.parse(leaf).fact.manifest ?? {};
  return `sha256:${hex(await sha256(canonical({ apiVersion, kind, spec })))}` === digest;
}

/** RFC 9162, section 2.1.3.2. It divides where the RFC shifts, as JavaScript shifts only 32 bits. */
export async function isIncluded({ index, leaf, inclusionProof }, checkpoint) {
  const [, size, root] = checkpoint.split("\n");
  let [node, last] = [index, Number(size) - 1];
  let hash = await sha256(Uint8Array.of(0), leaf);
  for (const sibling of inclusionProof.map(fromBase64)) {
    if (last === 0) return false;
    const onLeft = node % 2 === 1 || node === last;
    hash = await sha256(Uint8Array.of(1), ...(onLeft ? [sibling, hash] : [hash, sibling]));
    while (onLeft && node % 2 === 0 && node > 0) [node, last] = [node / 2, Math.floor(last / 2)];
    [node, last] = [Math.floor(node / 2), Math.floor(last / 2)];
  }
  return index < Number(size) && last === 0 && hex(hash) === hex(fromBase64(root));
}

/** A C2SP signed note. A key starts with one byte for its algorithm, a signature with four for its key. */
export async function isSigned(checkpoint, verifierKey) {
  const [text, signatures] = checkpoint.split("\n\n");
  const raw = fromBase64(verifierKey.split("+").slice(2).join("+")).slice(1);
  const key = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
  const signature = fromBase64(signatures.split("\n")[0].split(" ").at(-1)).slice(4);
  return crypto.subtle.verify("Ed25519", key, signature, utf8(`${text}\n`));
}
