// Sets what a run's page shows against what the entries of its bundle say. Only the entries are believed.
// Each comparison is `[label, shown, logged]`. The rules for what is derived mirror the server's `policy/`.
import { standingRetractions } from "./corrections.js";
import { nameOf, shortDigest, words } from "./format.js";
import { linksOf } from "./lineage.js";
import { canonical, digestOf } from "./merkle.js";

const MANIFESTED = ["Run", "Implementation", "Operation", "Workload", "Protocol", "Environment"];
const SURELY_UNCUT = 150; // characters of a title
const OPEN_SOURCE = /^table$|-local$/;
const BRANDS = /\(R\)|NVIDIA|TESLA|GEFORCE|QUADRO|AMD|INSTINCT/g;

const keyOf = ({ id }) => id.slice(id.indexOf(":") + 1);
const same = (a, b) => canonical(a) === canonical(b);
const oneOf = (label, shown, logged) => [label, shown, logged.some((each) => same(each, shown)) ? shown : logged[0]];
/** For what the server may withhold. */
const ifShown = (label, shown, logged) => [label, shown, shown == null ? null : logged];

/** A bundle's entries, read. Each has its leaf's `kind`, `time` and `fact`; a manifest's also has its `digest`. */
export const readEntries = (entries) =>
  Promise.all(
    entries.map(async ({ index, leaf }) => {
      const read = JSON.parse(leaf);
      const { apiVersion, kind, spec } = read.fact.manifest ?? {};
      return { ...read, index, digest: spec && (await digestOf(canonical({ apiVersion, kind, spec }))) };
    }),
  );

const factsOf = (entries, kind) => entries.filter((each) => each.kind === kind).map(({ fact }) => fact);
const holding = (entries, digest) => entries.filter((each) => digest && each.digest === digest).map(({ fact }) => fact);

/** Whether the operator brought this origin, or a sender whose token spoke for the source. */
const speaksFor = (entries, { sender, snapshot }, slug) =>
  !sender ||
  factsOf(entries, "snapshot").some(
    (file) => file.digest === snapshot && file.sender === sender && file.sources?.includes(slug),
  );

/** Whether a digest's start or a KernelIndex run id, alone or in a permalink, names the run with this digest. */
export function isNamedBy(ref, digest, entries) {
  const text = ref
    .trim()
    .toLowerCase()
    .replace(/[?#].*/, "")
    .replace(/(…|\.\.\.)?\/?$/, "");
  const name = text
    .split("/")
    .at(-1)
    .replace(/^sha256(:|%3a)/, "");
  const hasId = ({ origin }) => origin.indexId?.toLowerCase() === name && speaksFor(entries, origin, "kernelindex");
  return name.includes("-") ? holding(entries, digest).some(hasId) : digest.startsWith(`sha256:${name}`);
}

function measurementsIn({ timing, measurements = [] }) {
  if (!timing) return { primary: measurements[0], all: measurements };
  const { confidence95, ...latencies } = timing.latencyNs;
  const latency = (statistic, value) => ({
    metric: "latency",
    statistic,
    unit: "ns",
    value,
    sampleCount: timing.samples,
  });
  const value =
    timing.primaryStatistic === "mean" ? (latencies.mean ?? latencies.median) : (latencies.median ?? latencies.mean);
  const all = Object.entries(latencies).map(([name, each]) => latency(name.replace("imum", ""), each));
  return {
    primary: value == null ? null : { ...latency(timing.primaryStatistic, value), confidence95 },
    all: [...all, ...measurements],
  };
}

/** `GB/s` is how `gb_s` is written. */
const letters = (unit) =>
  unit
    .toLowerCase()
    .replaceAll("µ", "u")
    .split(/[\W_]+/)
    .filter((word) => word !== "per")
    .map((word) => word.replace(/^bytes?$/, "b"))
    .join("");

const inWords = (each) => each && `${each.metric} ${each.statistic} ${each.value} ${each.unit}`;

function results(run, spec) {
  const { primary, all } = measurementsIn(spec);
  const { metrics = {}, source } = spec.sourceNative ?? {};
  const stored = (each) => each && { ...each, unit: each.storedUnit };
  const range = run.primary?.confidence95;
  return [
    ["Result", inWords(stored(run.primary)), inWords(primary)],
    ["95% interval", range && [range.low, range.high], primary?.confidence95],
    ifShown("Samples", run.primary?.sampleCount, primary?.sampleCount),
    ["Measurements", run.measurements.map(stored).map(inWords).sort(), all.map(inWords).sort()],
    ...run.measurements.map(({ sampleCount }) =>
      oneOf("Samples", sampleCount, [...all.map((each) => each.sampleCount), null]),
    ),
    ...[run.primary, ...run.measurements]
      .filter((each) => each && letters(each.unit) !== letters(each.storedUnit))
      .map(({ unit, storedUnit }) => ["Unit", unit, storedUnit]),
    oneOf("Speed-up", run.baseline?.speedup, [metrics.speedup_factor || metrics.avg_speedup || null]),
    ["Status", run.status.toLowerCase(), spec.status],
    ["Observed", run.observedAt, spec.observedAt],
    ["Source named", run.sourceNative?.source, source],
  ];
}

/** The server's name for a GPU has the words of its product and form factor, apart from the brand. */
function gpuNames(shown, environment) {
  if (!environment) return [null];
  const { product, formFactor = "" } = environment.spec.hardware;
  const logged = `${product.trim() || "Unnamed GPU"} ${formFactor.startsWith("runner:") ? "" : formFactor}`.trim();
  const parts = (name) =>
    [
      ...new Set(
        name
          .toUpperCase()
          .replace(BRANDS, " ")
          .match(/\p{L}+|\p{N}+/gu),
      ),
    ].sort();
  return shown && same(parts(shown), parts(logged)) ? [shown] : [logged];
}

/** Where origins differ on a title, the server words one that no entry holds. It begins with the harness or the GPU. */
function wordedTitles({ __typename: type, title }, { protocol, environment }) {
  const { name, version } = protocol.manifest?.spec.harness ?? {};
  const start = { Protocol: [name, version].filter(Boolean).join(" "), Environment: environment.gpu?.name }[type];
  const isWorded = `${title} · `.replace(/^\d+ × /, "").startsWith(`${start} · `.slice(0, SURELY_UNCUT));
  return start && (isWorded || start === "unspecified") ? [title] : [];
}

/** What the entries call a node; undefined for a kind that they give no name. */
function namesOf(node, run, entries, environment) {
  const key = keyOf(node);
  const projects = factsOf(entries, "manifest").filter(
    ({ manifest, project }) => manifest.kind === "SoftwareProject" && (project ?? manifest.metadata.name) === key,
  );
  const named = (kind, isIt) =>
    factsOf(entries, kind)
      .filter(isIt)
      .map(({ name }) => name);
  if (MANIFESTED.includes(node.__typename)) {
    const held = holding(entries, key).flatMap(({ manifest: { metadata } }) => [metadata.title, metadata.name]);
    return [...held.filter(Boolean), ...wordedTitles(node, run), shortDigest(key)];
  }
  return {
    Gpu: () => gpuNames(nameOf(node), environment),
    Project: () => [...projects.map(({ name, manifest }) => name ?? manifest.spec.name), key],
    Source: () => [...named("source", ({ slug }) => slug === key), key],
    Snapshot: () => named("snapshot", ({ digest }) => key.startsWith(digest)),
  }[node.__typename]?.();
}

/** A node is checked as the type that it says it is, so that must be the type of its place. */
function types(run) {
  const { implementation, workload, protocol, environment } = run;
  const files = run.origins.map(({ snapshot }) => snapshot);
  return Object.entries({
    Run: [run, run.supersededBy],
    Implementation: [implementation],
    Workload: [workload],
    Protocol: [protocol],
    Environment: [environment],
    Operation: [implementation.operation, workload.operation],
    Project: [implementation.project],
    Gpu: [environment.gpu],
    Snapshot: files,
    Source: [run.source, ...files.map(({ publisher }) => publisher)],
  }).flatMap(([type, nodes]) => nodes.filter(Boolean).map((node) => ["Type", node.__typename, type]));
}

function links(run, spec, entries) {
  const { implementation, workload, protocol, environment, source } = run;
  const manifestsOf = ({ digest }) => holding(entries, digest).map(({ manifest }) => manifest);
  const [code, problem, host] = [implementation, workload, environment].map((each) => manifestsOf(each)[0]);
  const sources = holding(entries, run.digest).flatMap(({ origin }) => {
    const slug = origin.source ?? spec.sourceNative?.source;
    return OPEN_SOURCE.test(slug) || speaksFor(entries, origin, slug) ? [slug] : [];
  });
  const { commit, version } = code?.spec.projectRevision ?? {};
  return [
    ...[run, workload].map((each) => oneOf(`${each.__typename} manifest`, each.manifest, manifestsOf(each))),
    ...[protocol, environment].map((each) => [
      `${each.__typename} manifest`,
      each.manifest?.spec,
      manifestsOf(each)[0]?.spec,
    ]),
    ...Object.entries({ implementation, workload, protocol, environment }).map(([name, node]) => [
      words(name),
      node.digest,
      spec[`${name}Digest`],
    ]),
    oneOf("GPU", environment.gpu?.name, gpuNames(environment.gpu?.name, host)),
    ...linksOf(run)
      .flat()
      .flatMap((node) => {
        const [type, names] = [node.__typename, namesOf(node, run, entries, host)];
        return [
          names && oneOf(type === "Gpu" ? "GPU" : `${type} name`, nameOf(node), names),
          MANIFESTED.includes(type) && [`${type} link`, node.id, `${type}:${node.digest}`],
        ].filter(Boolean);
      }),
    ["Operation of the code", implementation.operation?.digest, code?.spec.operation.specDigest],
    ["Operation", workload.operation?.digest, problem?.spec.operationSpecDigest],
    oneOf(
      "Project",
      implementation.project && keyOf(implementation.project),
      holding(entries, implementation.digest).map(({ project }) => project),
    ),
    ["Revision", implementation.revision, commit ?? version],
    ["Code licence", implementation.license, code?.spec.licensing.concluded ?? code?.spec.licensing.declared],
    ["Source code", implementation.sourceCode?.digest, code?.spec.source?.contentDigest],
    oneOf("Source", source && keyOf(source), [...sources, null]),
  ];
}

const origins = (run, entries) =>
  run.origins.flatMap((shown) => {
    const { origin = {} } =
      entries.find(({ index, digest }) => index === shown.logIndex && digest === run.digest)?.fact ?? {};
    const files = factsOf(entries, "snapshot").filter(({ digest }) => digest === origin.snapshot);
    return [
      ["File", shown.snapshot.digest, origin.snapshot],
      ["File link", keyOf(shown.snapshot).split("-")[0], origin.snapshot],
      oneOf(
        "File's address",
        shown.snapshot.url,
        files.map(({ url }) => url),
      ),
      oneOf(
        "Publisher",
        shown.snapshot.publisher && keyOf(shown.snapshot.publisher),
        files.map(({ publisher }) => publisher),
      ),
      ["Place in the file", shown.locator, origin.locator],
      ["Claims", Object.fromEntries(shown.claims.map(({ name, value }) => [name, value])), origin.claims ?? {}],
      ifShown("Upstream", shown.url, origin.url),
      ifShown("External id", shown.externalId, origin.externalId),
      ifShown("Published", shown.publishedAt, origin.publishedAt),
      ifShown("At KernelIndex", shown.kernelIndexUrl, `https://kernelindex.com/runs/${origin.indexId?.toLowerCase()}`),
      origin.sender && ["Sender", shown.snapshot.sender?.id, `Actor:${origin.sender}`],
    ].filter(Boolean);
  });

function corrections(run, entries) {
  const logged = factsOf(entries, "correction").map(({ kind, targetLabel, target, ...rest }) => ({
    ...rest,
    kind: kind.toUpperCase(),
    target: { id: `${targetLabel}:${target}`, label: targetLabel },
  }));
  const told = ({ kind, target, reason }) => `${kind.toLowerCase()} of ${target.id}: ${reason}`;
  const standing = standingRetractions(logged);
  // A run outlives the retraction of a file or sender while another still gives it.
  const isCertain = standing.some(({ target }) => !["Snapshot", "Actor"].includes(target.label));
  const successor = logged.find(({ by, target }) => by && target.id === run.id)?.by;
  return [
    ["Corrections", run.corrections.map(told), logged.slice(-20).map(told)],
    oneOf("Retracted", run.exclusions.includes("RETRACTED"), [isCertain, standing.length > 0]),
    ["Superseded", run.exclusions.includes("SUPERSEDED"), Boolean(successor)],
    ["Superseded by", run.supersededBy?.digest, successor],
    ["Rank", run.rank, isCertain || successor || run.status !== "PASSED" ? null : run.rank],
  ];
}

async function artifacts(run, { timing, evidence }) {
  const logged = [timing?.rawSamples, evidence?.rawSamples, evidence?.logs].filter(Boolean);
  const told = ({ uri, digest }) => `${uri} ${digest}`;
  const texts = [run.implementation.sourceCode, ...run.artifacts].filter((each) => each?.text);
  return [
    ["Artifacts", run.artifacts.map(told), logged.map(told)],
    ...(await Promise.all(
      texts.map(async (each) => [`Digest of the ${each.role} text`, await digestOf(each.text), each.digest]),
    )),
  ];
}

/** The comparisons that fail, each once. */
export async function differences(run, entries) {
  const [own] = holding(entries, run.digest);
  if (own?.manifest.kind !== "BenchmarkRun") return [["Run", run.digest, null]];
  const { spec } = own.manifest;
  const all = [
    ...results(run, spec),
    ...types(run),
    ...links(run, spec, entries),
    ...origins(run, entries),
    ...corrections(run, entries),
    ...(await artifacts(run, spec)),
  ];
  return [
    ...new Map(all.filter(([, shown, logged]) => !same(shown, logged)).map((row) => [canonical(row), row])).values(),
  ];
}
