// The texts behind a run, and the files to take away.
import { h } from "../lib/dom.js";
import { day, shortDigest, words } from "../lib/format.js";
import { code, facts, fold, link, mono, note, outside } from "./basics.js";
import { download, snapshotDownload } from "./downloads.js";

const LONGEST_WRAPPED = 20_000;

export const whyUnread = (snapshot) =>
  snapshot.erased
    ? "Its bytes were erased."
    : "It is private: its sender and the maintainers may read it, with a token. Importing it with --public opens it.";

/** A record on one line is indented, by a pass that leaves every value as the file wrote it. */
function readable(text) {
  if (text.trim().includes("\n") || !/^\s*\{.*\}\s*$/s.test(text) || text.length > LONGEST_WRAPPED) return text;
  let depth = 0;
  const line = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), 20))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\[[^[\]{}"]*\]|\{\}|[{[,:]\s*|[}\]]/g, (part) => {
    if (/^(?:"|\[[^]*\]$|\{\})/.test(part)) return part;
    if (/^[}\]]/.test(part)) return ((depth -= 1), line() + part);
    if (part[0] === ":") return ": ";
    if (part[0] !== ",") depth += 1;
    return part[0] + line();
  });
}

const placeOf = ({ snapshot, locator }) => [
  link(snapshot),
  /^\d+$/.test(locator) ? `, line ${locator}` : locator && [" at ", mono(locator)],
];

export function origin(each, index) {
  const { snapshot, excerpt } = each;
  const record = excerpt && h("div.listing", code(readable(excerpt), excerpt));
  return h(
    "li",
    facts([
      ["Read from", placeOf(each)],
      ["Sent by", link(snapshot.sender)],
      ["Upstream", outside(each.url)],
      ["External id", mono(each.externalId)],
      ["Published", each.publishedAt && day(each.publishedAt)],
      ["At KernelIndex", outside(each.kernelIndexUrl)],
    ]),
    index > 0 && record ? fold("The record in this file", record) : record,
    !snapshot.downloadUrl && note("The file's text is not shown. ", whyUnread(snapshot)),
  );
}

export function sourceCode({ sourceCode: file, fileName, manifest }) {
  if (!file)
    return note(manifest ? "Its implementation names no source file." : "Its implementation is known only by digest.");
  const about = h("p.badges", mono(fileName), h("small", { title: file.digest }, shortDigest(file.digest)));
  if (!file.text) return [about, note("Only its digest is here, or the file that holds it is private.")];
  about.append(...download("Source code", fileName?.split("/").at(-1) ?? "source.txt", () => file.text));
  return [about, h("div.listing", code(file.text))];
}

export const artifacts = (run) =>
  run.artifacts.length
    ? run.artifacts.map(({ role, uri, digest, text }) => [
        facts([[words(role), [h("div", outside(uri)), mono(digest)]]]),
        text && fold(`The ${words(role).toLowerCase()}`, code(text)),
      ])
    : note("None were published with this run.");

/** The bundle is the very one that the page checked. A citation repeats the server's figures, so it needs `isSound`. */
export function downloads(run, isSound) {
  const name = `run-${shortDigest(run.digest)}`;
  const readableFile = run.origins.map(({ snapshot }) => snapshot).find(({ downloadUrl }) => downloadUrl);
  return h(
    "p.badges",
    run.bundle &&
      download("Bundle", `${name}.json`, () => run.bundle, "Its evidence with proofs, for graph-api verify"),
    readableFile && snapshotDownload(readableFile, "Upstream file"),
    isSound && [
      download("BibTeX", `${name}.bib`, () => `${run.bibtex}\n`),
      download("CSL-JSON", `${name}.csl.json`, () => run.csl, "For Zotero and Pandoc"),
    ],
  );
}

export const citation = (run) =>
  fold("Cite this record", code(`${location.origin}/runs/${run.digest}`), code(run.citation), code(run.bibtex));
