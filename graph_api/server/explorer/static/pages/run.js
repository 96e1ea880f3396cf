// One run, and all the evidence for it.
import { comparing, inConsole, parameter, pathRef } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import {
  count,
  counted,
  day,
  gap,
  gpuName,
  interval,
  json,
  moment,
  nameOf,
  number,
  quantity,
  scaled,
  shortDigest,
  statisticOf,
  words,
} from "../lib/format.js";
import {
  badge,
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
import { claimed, claimsOf, linkOrClaim } from "../parts/claims.js";
import { findingList } from "../parts/findings.js";
import { lineage } from "../parts/lineage.js";
import { onlyDigest, rowsOf, workloadRows } from "../parts/manifests.js";
import { notHeld } from "../parts/problems.js";
import { proof, unproved } from "../parts/proof.js";
import { exclusionBadges, statusBadge } from "../parts/runs.js";
import { authorOf, thread } from "../parts/threads.js";

export const variables = () => ({ ref: pathRef(), after: parameter("after") });

// A checkpoint that cannot be signed nulls the whole answer, as the fields above it are all required.
export const without = (errors) => errors.every((error) => error.path?.[0] === "log") && { signed: false };

const NEEDS = {
  COMMIT: "a commit",
  LICENSE: "the code's licence",
  CUDA_VERSION: "the CUDA version",
  RAW_SAMPLES: "raw samples",
};

function result({ primary, baseline }) {
  if (!primary) return h("div", h("small", "Primary measurement"), h("p.figure", "None"));
  const [value, unit] = scaled(primary.value, primary.unit);
  const basis = primary.sampleCount
    ? `${statisticOf(primary) ?? "value"} of ${count(primary.sampleCount)}`
    : statisticOf(primary);
  const details = [
    basis,
    primary.confidence95 && `95% interval ${interval(primary)}`,
    baseline?.speedup && `${number(baseline.speedup, 3)}× reference`,
  ];
  return h(
    "div",
    h("small", words(primary.metric)),
    h("p.figure", value, h("span", ` ${unit}`)),
    h("small", joined(details)),
  );
}

function standing(run) {
  const { comparisonGroup: group, rank } = run;
  const { leader } = group;
  const other = leader && leader.digest !== run.digest ? leader : undefined;
  const place = rank
    ? [`#${count(rank)}`, h("span", ` of ${count(group.ranking.totalCount)} held here`)]
    : "Not ranked";
  const details = [
    link(group, "Ranking"),
    run.gapToLeader > 0 && `${gap(run.gapToLeader)} against the best`,
    h("a", { href: comparing(run, other) }, other ? "Compare with #1" : "Compare"),
  ];
  return h(
    "div",
    h("small", `Rank in its ${group.profile === "STRICT" ? "strict" : "source-native"} group`),
    h("p.figure", place),
    h("small", joined(details)),
  );
}

const hardware = ({ environment, observedAt, source }) =>
  h(
    "div",
    h("small", "Measured on"),
    h("p.figure.name", gpuName(environment.gpu)),
    h("small", joined([environment.gpu?.architecture, day(observedAt), link(source)])),
  );

function identity(run, claims) {
  const { implementation, workload, source } = run;
  return facts([
    ["Implementation", linkOrClaim(implementation, claims.implementation)],
    ["Project", link(implementation.project) ?? claimed(claims.project)],
    ["Revision", mono(implementation.revision) ?? claimed(claims.revision)],
    ["Operation", link(workload.operation) ?? claimed(claims.operation)],
    ["Workload", linkOrClaim(workload, claims.workload)],
    ["Source", source && joined([link(source), source.license ?? claims.license])],
    ["Credit", source?.attribution],
    ["Code licence", implementation.license],
    ...rowsOf(run.manifest.metadata.labels),
    ["Comparison key", mono(run.comparisonGroup.key)],
    ["Digest", mono(run.digest)],
  ]);
}

function measurements({ measurements, sourceNative }) {
  const row = (each) => [
    joined([each.metric, statisticOf(each)]),
    joined([quantity(each), each.sampleCount && `n = ${count(each.sampleCount)}`]),
  ];
  const native = sourceNative?.metrics.map(({ name, value }) => [mono(name), String(value)]) ?? [];
  return [
    facts(measurements.map(row)),
    !measurements.length && note("It measured nothing."),
    native.length > 0 && [h("h3", "In the source's own terms"), facts(native)],
  ];
}

const correctness = ({ manifest: { spec }, status }) =>
  spec.correctness
    ? facts(rowsOf(spec.correctness))
    : note(`The source marks it as “${words(status).toLowerCase()}”, and published no figures from its check.`);

const artifacts = (run) =>
  run.artifacts.length
    ? facts(run.artifacts.map(({ role, uri, digest }) => [words(role), [h("div", outside(uri)), mono(digest)]]))
    : note("None were published with this run.");

const needs = ({ lacks }) =>
  lacks.length > 0 &&
  note(
    `Checking it would need ${new Intl.ListFormat("en-GB").format(lacks.map((name) => NEEDS[name] ?? words(name)))}.`,
  );

const origin = (each) =>
  h(
    "li",
    facts([
      ["Upstream", outside(each.url)],
      ["External id", mono(each.externalId)],
      [
        "Read from",
        [link(each.snapshot), /^\d+$/.test(each.locator) ? `, line ${each.locator}` : [" at ", mono(each.locator)]],
      ],
      ["Published", each.publishedAt && day(each.publishedAt)],
      ["At KernelIndex", outside(each.kernelIndexUrl)],
    ]),
  );

function corrections({ corrections: all, supersededBy }) {
  const entry = (each) =>
    h(
      "li",
      h(
        "p.badges",
        badge(words(each.kind), each.kind === "REINSTATEMENT" ? "good" : "bad"),
        link(each.target, words(each.target.__typename)),
        h("small", joined([authorOf(each), moment(each.createdAt)])),
      ),
      h("p.text", each.reason),
    );
  return [
    all.length ? h("ul.entries", all.map(entry)) : note("None."),
    supersededBy && h("p", "Superseded by ", link(supersededBy)),
  ];
}

const attestations = ({ attestations: page }) => [
  page.nodes.map((first) => [
    thread([first, ...first.descendants.nodes]),
    cut(first.descendants, "replies", link(first, "See the whole thread")),
  ]),
  pager(page, "#replications-and-notes"),
  note(
    page.nodes.length ? "" : "No attestations yet. ",
    "Only a runner's signed, controlled rerun changes the evidence level.",
  ),
];

function contribute({ digest }) {
  function draft(label, field, input) {
    const query = `mutation ($input: ${words(field)}Input!) {\n  ${field}(input: $input) {\n    userErrors { code field message }\n  }\n}\n`;
    return h("a.button", { href: inConsole(query, json({ input: { ...input, text: "" } })) }, label);
  }
  return h(
    "p.badges",
    draft("Add a reproduction", "attest", { subject: digest, kind: "REPRODUCED" }),
    draft("Add a note", "attest", { subject: digest, kind: "ENVIRONMENT_NOTE" }),
    draft("Report an issue", "report", { run: digest }),
  );
}

function record(run) {
  const permalink = `${location.origin}/runs/${run.digest}`;
  const manifests = { run: run.manifest, protocol: run.protocol.manifest, environment: run.environment.manifest };
  return [
    fold("Cite this record", code(permalink), code(run.citation), code(run.bibtex)),
    manifestFold(manifests, "Canonical manifests, as JSON"),
  ];
}

export async function render({ run, log }, failed) {
  if (!run) return notHeld("run");
  const { workload, protocol, environment } = run;
  const claims = claimsOf(run);
  const marks = [
    statusBadge(run),
    badge(`${words(run.evidenceLevel)} evidence`, run.evidenceLevel === "REPORTED" ? "plain" : "good"),
    exclusionBadges(run),
    run.stale && badge("Not re-observed recently"),
    run.findings.length > 0 && h("a", { href: "#findings" }, badge(counted(run.findings.length, "finding"), "warn")),
  ];
  return [
    heading(
      [link(workload.operation) ?? claims.operation, "Run", mono(shortDigest(run.digest))],
      nameOf(run),
      h("p.badges", marks),
    ),
    h("div.summary", result(run), standing(run), hardware(run)),
    section("Lineage", lineage(run, claims)),
    h(
      "div.flow",
      section("Identity", identity(run, claims)),
      section("Measurements", measurements(run)),
      section("Correctness", correctness(run)),
      section("Workload", onlyDigest(workload), facts(workloadRows(workload))),
      section("Protocol", onlyDigest(protocol), facts(rowsOf(protocol.manifest?.spec))),
      section("Environment", onlyDigest(environment), facts(rowsOf(environment.manifest?.spec))),
      section("Origins", h("ul.entries", run.origins.map(origin))),
      section("Artifacts", artifacts(run), needs(run)),
    ),
    section("Replications and notes", attestations(run), contribute(run)),
    h(
      "div.columns",
      h(
        "div",
        section("Findings", run.findings.length ? findingList(run.findings) : note("None.")),
        section("Corrections", corrections(run)),
        section("Record", record(run)),
      ),
      section("Proof", log ? await proof(run, log) : unproved(failed)),
    ),
  ];
}
