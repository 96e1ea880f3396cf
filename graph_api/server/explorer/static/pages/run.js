// One run, and all the evidence for it.
import { parameter, pathRef } from "../lib/addresses.js";
import { checkRun, outcomeOf } from "../lib/checks.js";
import { h, joined } from "../lib/dom.js";
import { count, counted, nameOf, quantity, shortDigest, statisticOf, words } from "../lib/format.js";
import { badge, cut, facts, heading, link, manifestFold, mono, note, section } from "../parts/basics.js";
import { claimed, claimsOf, linkOrClaim, sourceClaims } from "../parts/claims.js";
import { attestForm, reportForm } from "../parts/contributing.js";
import { correctionList, runAlerts } from "../parts/corrections.js";
import { artifacts, citation, downloads, origin, sourceCode } from "../parts/evidence.js";
import { findingList } from "../parts/findings.js";
import { lineage } from "../parts/lineage.js";
import { onlyDigest, rowsOf, workloadRows } from "../parts/manifests.js";
import { pager } from "../parts/pager.js";
import { notHeld } from "../parts/problems.js";
import { proof, proofAlert, proofMark, unproved } from "../parts/proof.js";
import { exclusionBadges, statusBadge } from "../parts/runs.js";
import { summary } from "../parts/summary.js";
import { reportList, thread } from "../parts/threads.js";

export const variables = () => ({ ref: pathRef(), after: parameter("after") });

/** Proofs that cannot be signed, or texts that are damaged or too long, must not cost the whole page. */
export function without(errors) {
  const failed = (...fields) =>
    errors.some(
      ({ path = [], extensions }) =>
        extensions?.code === "LIMIT_EXCEEDED" || fields.some((each) => path.includes(each)),
    );
  const [proved, texts] = [!failed("log", "bundle"), !failed("excerpt", "text")];
  return !(proved && texts) && { proved, texts };
}

const NEEDS = {
  COMMIT: "a commit",
  LICENSE: "the code's licence",
  CUDA_VERSION: "the CUDA version",
  RAW_SAMPLES: "raw samples",
};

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

function measurements(run) {
  const row = (each) => [
    joined([each.metric, statisticOf(each)]),
    joined([quantity(each), each.sampleCount && `n = ${count(each.sampleCount)}`]),
  ];
  return run.measurements.length ? facts(run.measurements.map(row)) : note("It measured nothing.");
}

const correctness = ({ manifest: { spec }, status }) =>
  spec.correctness
    ? facts(rowsOf(spec.correctness))
    : note(`The source marks it as “${words(status).toLowerCase()}”, and published no figures from its check.`);

const needs = ({ lacks }) =>
  lacks.length > 0 &&
  note(
    `Checking it would need ${new Intl.ListFormat("en-GB").format(lacks.map((name) => NEEDS[name] ?? words(name)))}.`,
  );

const attestations = ({ attestations: page }, viewer) => [
  page.nodes.map((first) => [
    thread([first, ...first.descendants.nodes], viewer),
    cut(first.descendants, "replies", link(first, "See the whole thread")),
  ]),
  pager(page, { anchor: "#replications-and-notes" }),
  note(
    page.nodes.length ? "" : "No attestations yet. ",
    "Only a runner's signed, controlled rerun changes the evidence level.",
  ),
];

const reports = ({ reports: page }) =>
  page.nodes.length ? [reportList(page.nodes), cut(page, "reports")] : note("None.");

function marks(run, checked) {
  const pointer = (anchor, { length }, noun) =>
    length > 0 && h("a", { href: anchor }, badge(counted(length, noun), "warn"));
  return h(
    "p.badges",
    exclusionBadges(run),
    statusBadge(run),
    proofMark(checked),
    badge(`${words(run.evidenceLevel)} evidence`, run.evidenceLevel === "REPORTED" ? "plain" : "good"),
    run.stale && badge("Not re-observed recently"),
    pointer("#findings", run.findings, "finding"),
    pointer(
      "#reports",
      run.reports.nodes.filter(({ outcome }) => !outcome),
      "open report",
    ),
  );
}

export async function render({ run, log, viewer }, failed) {
  if (!run) return notHeld("run");
  const { workload, protocol, environment } = run;
  const claims = claimsOf(run);
  const checked = log ? await checkRun(pathRef(), run, log) : unproved(failed);
  const isSound = outcomeOf(checked.checks) !== "bad";
  const manifests = { run: run.manifest, protocol: protocol.manifest, environment: environment.manifest };
  const textsLeftOut = run.origins.some((each) => !("excerpt" in each));
  return [
    proofAlert(checked),
    runAlerts(run),
    heading(
      [link(workload.operation) ?? claims.operation, "Run", mono(shortDigest(run.digest))],
      nameOf(run),
      marks(run, checked),
    ),
    h("div.stack", summary(run, claims, isSound), downloads(run, isSound)),
    section("Lineage", lineage(run, claims)),
    h(
      "div.flow",
      section("Identity", identity(run, claims)),
      section("Measurements", measurements(run)),
      sourceClaims(run, claims),
      section("Correctness", correctness(run)),
      section("Workload", onlyDigest(workload), facts(workloadRows(workload))),
      section("Protocol", onlyDigest(protocol), facts(rowsOf(protocol.manifest?.spec))),
      section("Environment", onlyDigest(environment), facts(rowsOf(environment.manifest?.spec))),
    ),
    textsLeftOut && h("p.callout.warn", "The texts below are left out. ", failed[0].message),
    h(
      "div.columns",
      section("Upstream record", h("ul.entries", run.origins.map(origin))),
      h(
        "div",
        section("Source code", sourceCode(run.implementation)),
        section("Artifacts", artifacts(run), needs(run)),
      ),
    ),
    section("Replications and notes", attestations(run, viewer), attestForm(run)),
    h(
      "div.columns",
      h(
        "div",
        section("Findings", run.findings.length ? findingList(run.findings) : note("None.")),
        section("Reports", reports(run), reportForm(run)),
        section("Corrections", correctionList(run)),
        section("Record", isSound && citation(run), manifestFold(manifests, "Canonical manifests, as JSON")),
      ),
      section("Proof", proof(checked)),
    ),
  ];
}
