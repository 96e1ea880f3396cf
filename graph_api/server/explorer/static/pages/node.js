// Any node that has no page of its own.
import { addressOf, parameter, pathRef, withPosition } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { count, moment, nameOf, words } from "../lib/format.js";
import {
  code,
  cut,
  facts,
  fold,
  heading,
  link,
  manifestFold,
  mono,
  note,
  outside,
  pager,
  section,
} from "../parts/basics.js";
import { claimed, claimsOf } from "../parts/claims.js";
import { onlyDigest, rowsOf } from "../parts/manifests.js";
import { notHeld } from "../parts/problems.js";
import { runTable } from "../parts/runs.js";
import { authorOf, thread } from "../parts/threads.js";

export const variables = () => ({ id: pathRef(), after: parameter("after") });

const specOf = (node) => rowsOf(node.manifest?.spec);
const filtered = (filter) => ["Runs", h("a", { href: withPosition("/runs", filter) }, "Filter and count them")];

const ROWS = {
  Implementation(node) {
    const [claims = {}] = node.manifest ? [] : node.newest.nodes.map(claimsOf);
    return [
      ["Name", claimed(claims.implementation)],
      ["Project", link(node.project) ?? claimed(claims.project)],
      ["Operation", link(node.operation) ?? claimed(claims.operation)],
      ...specOf(node),
    ];
  },
  Protocol: specOf,
  Environment: (node) => [["GPU", link(node.gpu)], ...specOf(node)],
  Project: ({ slug, repository, homepage }) => [...rowsOf({ slug, repository, homepage }), filtered({ project: slug })],
  Gpu: ({ name, vendor, model, variant, architecture }) => [
    ...rowsOf({ vendor, model, variant, architecture }),
    filtered({ gpu: name }),
  ],
  Source: ({ slug, url, license, attribution, terms, snapshots }) => [
    ...rowsOf({ slug, url, licence: license, attribution, terms }),
    [
      "Files",
      snapshots.nodes.length > 0 && [snapshots.nodes.map((file) => h("div", link(file))), cut(snapshots, "files")],
    ],
    filtered({ source: slug }),
  ],
  Snapshot: (node) => [
    ["Upstream", outside(node.url)],
    ["Commit", mono(node.commit)],
    ["Published by", link(node.publisher)],
    ["Size", `${count(node.size)} bytes`],
    ["Importer", `${node.importer}, version ${node.importerVersion}`],
    ["Imported", moment(node.importedAt)],
  ],
  Correction: (node) => [
    ["Of", link(node.target, words(node.target.__typename))],
    ["Reason", node.reason],
    ["By", authorOf(node)],
    ["Made", moment(node.createdAt)],
  ],
  Attestation: (node) => [["About", link(node.run)]],
};

const conversation = ({ chain, descendants, envelope }) =>
  section(
    "Thread",
    thread([...chain, ...descendants.nodes]),
    pager(descendants),
    envelope && fold("Signed envelope", code(envelope)),
  );

export function render({ node }) {
  if (!node) return notHeld("record");
  const type = node.__typename;
  const ownPage = !addressOf(node).startsWith("/nodes/") && link(node, "Open its page");
  return [
    heading(
      [words(type)],
      nameOf(node),
      "title" in node && onlyDigest(node),
      note(ownPage || node.manifest?.metadata.description),
    ),
    facts([...(ROWS[type]?.(node) ?? []), ["Digest", mono(node.digest)]]),
    manifestFold(node.manifest),
    node.chain && conversation(node),
    node.runs && section("Runs", runTable(node.runs.nodes), pager(node.runs, "#runs")),
  ];
}
