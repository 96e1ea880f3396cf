// Snapshots in a list, and the text of one.
import { h } from "../lib/dom.js";
import { count, day } from "../lib/format.js";
import { badge, code, link, note, section, table } from "./basics.js";
import { snapshotDownload } from "./downloads.js";
import { whyUnread } from "./evidence.js";
import { pager } from "./pager.js";

export const accessBadge = (file) =>
  file.erased ? badge("Erased", "bad") : file.public ? badge("Public") : badge("Private", "warn");

const COLUMNS = [
  ["File", (file) => link(file), "main"],
  ["Access", accessBadge],
  ["Bytes", (file) => count(file.size), "number.wide"],
  ["Imported", (file) => day(file.importedAt), "number"],
];

/** `actorIn(data)` finds this actor in an answer. */
export const filesSent = ({ snapshots }, actorIn) =>
  section(
    "Files sent",
    snapshots.nodes.length ? table(COLUMNS, snapshots.nodes) : note("None."),
    pager(snapshots, { csv: ["files", (data) => actorIn(data).snapshots] }),
  );

export function contentOf(file) {
  if (!file.downloadUrl) return section("Content", note(whyUnread(file)));
  const text = file.preview ?? "";
  const isWhole = new Blob([text]).size === file.size;
  return section(
    "Content",
    h(
      "p.badges",
      snapshotDownload(file, "The whole file"),
      !isWhole && h("small", "Below is its text, unpacked, up to 64 KiB."),
    ),
    text.includes("\0") ? note("It is not text.") : h("div.listing", code(text)),
  );
}
