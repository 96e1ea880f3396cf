// Any node that has no page of its own.
import { addressOf, parameter, pathRef, viewOf, withPosition } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { actorName, count, moment, nameOf, shortRevision, words } from "../lib/format.js";
import { code, cut, facts, fold, heading, link, manifestFold, mono, note, outside, section } from "../parts/basics.js";
import { claimed, claimsOf } from "../parts/claims.js";
import { speedupAddress } from "../parts/comparing.js";
import { retractionAlert } from "../parts/corrections.js";
import { sourceCode } from "../parts/evidence.js";
import { accessBadge, contentOf, filesSent } from "../parts/files.js";
import { onlyDigest, rowsOf } from "../parts/manifests.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { runTable } from "../parts/runs.js";
import { thread } from "../parts/threads.js";

export const variables = () => ({ id: pathRef(), after: parameter("after") });

const specOf = (node) => rowsOf(node.manifest?.spec);
const filtered = (filter) => ["Runs", h("a", { href: withPosition("/runs", filter) }, "Filter and count them")];

function revisions({ id, revisions: page, newest }) {
  const revision = (each) =>
    each.id === id ? h("b", shortRevision(each.revision)) : link(each, shortRevision(each.revision));
  const history = newest.nodes.map((run) =>
    h("div", h("a", { href: viewOf("history", run) }, "This kernel over its commits")),
  );
  return page.totalCount > 1 && [joined(page.nodes.map(revision)), cut(page, "revisions"), history];
}

const ROWS = {
  Implementation(node) {
    const [claims = {}] = node.manifest ? [] : node.newest.nodes.map(claimsOf);
    return [
      ["Name", claimed(claims.implementation)],
      ["Project", link(node.project) ?? claimed(claims.project)],
      ["Operation", link(node.operation) ?? claimed(claims.operation)],
      ["Revisions", revisions(node)],
      ...specOf(node),
    ];
  },
  Protocol: specOf,
  Environment: (node) => [["GPU", link(node.gpu)], ...specOf(node)],
  Project: ({ slug, repository, homepage }) => [
    ...rowsOf({ slug, repository, homepage }),
    filtered({ project: slug }),
    ["Compare", h("a", { href: speedupAddress("project", slug) }, "Against another project")],
  ],
  Gpu: ({ name, vendor, model, variant, architecture }) => [
    ...rowsOf({ vendor, model, variant, architecture }),
    filtered({ gpu: name }),
  ],
  Source: ({ slug, url, license, attribution, terms, files }) => [
    ...rowsOf({ slug, url, licence: license, attribution, terms }),
    ["Files", files.nodes.length > 0 && [files.nodes.map((file) => h("div", link(file))), cut(files, "files")]],
    filtered({ source: slug }),
  ],
  Snapshot: (node) => [
    ["Upstream", outside(node.url)],
    ["Commit", mono(node.commit)],
    ["Published by", link(node.publisher)],
    ["Sent by", link(node.sender)],
    ["Access", accessBadge(node)],
    ["Size", `${count(node.size)} bytes`],
    ["Importer", `${node.importer}, version ${node.importerVersion}`],
    ["Imported", moment(node.importedAt)],
  ],
  Actor: ({ signer }) => [["Signer", mono(signer)], filtered({ sender: signer })],
  Correction: (node) => [
    ["Of", link(node.target, words(node.target.__typename))],
    ["Reason", node.reason],
    ["By", actorName(node.author)],
    ["Made", moment(node.createdAt)],
  ],
  Attestation: (node) => [["About", link(node.run)]],
};

const conversation = ({ chain, descendants, envelope }, viewer) =>
  section(
    "Thread",
    thread([...chain, ...descendants.nodes], viewer),
    pager(descendants),
    envelope && fold("Signed envelope", code(envelope)),
  );

export function render({ node, viewer }) {
  if (!node) return notHeld("record");
  const type = node.__typename;
  const ownPage = !addressOf(node).startsWith("/nodes/") && link(node, "Open its page");
  return [
    retractionAlert(node),
    node.sender && retractionAlert(node.sender),
    heading(
      [words(type)],
      nameOf(node),
      "title" in node && onlyDigest(node),
      note(ownPage || node.manifest?.metadata.description),
    ),
    facts([...(ROWS[type]?.(node) ?? []), ["Digest", mono(node.digest)]]),
    manifestFold(node.manifest),
    type === "Snapshot" && contentOf(node),
    node.sourceCode && section("Source code", sourceCode(node)),
    node.snapshots && filesSent(node, (data) => data.node),
    node.chain && conversation(node, viewer),
    node.runs &&
      section(
        "Runs",
        runTable(node.runs.nodes),
        pager(node.runs, { anchor: "#runs", csv: ["runs", (data) => data.node.runs] }),
      ),
  ];
}
