import json
import subprocess
import sys

import jsonschema
import pytest
import rfc8785

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import digest_of
from graph_api.manifests.manifest import API_VERSION, parse_manifest, trusted_manifest
from graph_api.manifests.models import SPECS

DIGEST = "sha256:" + "a" * 64


def document(kind, spec):
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": "example"}, "spec": spec}


def run(**spec):
    links = {f"{part}Digest": DIGEST for part in ("implementation", "workload", "protocol", "environment")}
    return document("BenchmarkRun", {**links, "status": "passed", "observedAt": "2026-08-01T12:00:00Z", **spec})


def timed(median):
    return run(timing={"primaryStatistic": "median", "latencyNs": {"median": median}})


def measured(value):
    return run(measurements=[{"metric": "work", "statistic": "mean", "unit": "flops", "value": value}])


def test_the_digest_leaves_out_metadata_and_the_text_holds_it():
    manifest = parse_manifest(run())
    assert manifest.digest == digest_of({key: run()[key] for key in ("apiVersion", "kind", "spec")})
    assert manifest.text.encode() == rfc8785.dumps(run())


@pytest.mark.parametrize("duration", ["0.008 ms", "8us", "8 µs", "0.000008 s", "8000ns", 8000.0])
def test_durations_become_whole_nanoseconds(duration):
    assert parse_manifest(timed(duration)) == parse_manifest(timed(8000))


def test_support_lists_are_sorted_as_utf16_and_lose_duplicates():
    support = {"hardwareArchitectures": [], "dtypes": ["fp32", "bf16", "fp32"], "axes": ["\ufb33", "\U0001f600"]}
    spec = {"projectRevision": {}, "operation": {"specDigest": DIGEST}, "callable": {"language": "c"}, "licensing": {}}
    normal = parse_manifest(document("ImplementationRevision", {**spec, "support": support})).spec["support"]
    assert normal == {"hardwareArchitectures": [], "dtypes": ["bf16", "fp32"], "axes": ["\U0001f600", "\ufb33"]}


@pytest.mark.parametrize("value", [1, 1.0, 1e-7, 2.25e17, 1e300])
def test_a_stored_manifest_reads_back_the_same(value):
    manifest = parse_manifest(measured(value))
    assert trusted_manifest(json.loads(manifest.text)) == parse_manifest(json.loads(manifest.text)) == manifest


@pytest.mark.parametrize(
    ("bad", "field", "cause"),
    [
        ([], "", "found a list"),
        (document("ServingRun", {}), "kind", "found 'ServingRun'"),
        (run(workloadDigest="sha256:abc"), "spec.workloadDigest", "64 lower-case hex digits, found 'sha256:abc'"),
        (run(workloadDigest=DIGEST + "\n"), "spec.workloadDigest", "hex digits"),
        (run(timing=None), "spec.timing", "found null"),
        (run(observedAt="2026-08-01T12:00:00+02:00"), "spec.observedAt", "UTC"),
        (run(observedAt="2026-02-30T12:00:00Z"), "spec.observedAt", "exist"),
        (timed("0.5 ns"), "spec.timing.latencyNs.median", "whole number of nanoseconds"),
        (timed(2**53), "spec.timing.latencyNs.median", "found 9007199254740992"),
        (timed(True), "spec.timing.latencyNs.median", "found true"),
        (measured(2**53 + 1), "spec.measurements.0.value", "exactly"),
        (measured(float("nan")), "spec.measurements.0.value", "finite"),
        (run(sourceNative={"source": "a", "benchmark": "\ud800"}), "spec.sourceNative.benchmark", "surrogate"),
        (run(sourceNative={"source": "a", "externalId": "語" * 400}), "spec.sourceNative.externalId", "1,000 bytes"),
        (document("SoftwareProject", {"nmae": "x"}), "spec.nmae", "unknown field 'nmae'"),
        (document("SoftwareProject", {"name": 2.9}), "spec.name", "in quotes"),
        (
            document("SoftwareProject", {"name": "x", "packages": [{"ecosystem": "a", "name": "b" * 200}] * 5000}),
            "",
            "at most 1,000,000 bytes",
        ),
    ],
)
def test_a_fault_is_refused_with_its_field_and_cause(bad, field, cause):
    with pytest.raises(ExpectedError) as refused:
        parse_manifest(bad)
    assert ".".join(refused.value.field) == field
    assert cause in refused.value.message


def test_reading_stored_manifests_does_not_load_pydantic():
    code = "import sys, graph_api.manifests.manifest; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def fullest(schema):
    """A valid value that has every optional field."""
    if "anyOf" in schema:
        return fullest(schema["anyOf"][0])
    if "const" in schema or "enum" in schema:
        return schema.get("const") or schema["enum"][0]
    if "properties" in schema:
        return {key: fullest(part) for key, part in schema["properties"].items()}
    if schema["type"] == "object":
        return {"key": fullest(schema["additionalProperties"])}
    if schema["type"] == "array":
        return [fullest(part) for part in schema.get("prefixItems") or [schema["items"]]]
    candidates = ["a", DIGEST, "a" * 40, "2026-08-01T12:00:00Z", 1, True]
    return next(filter(jsonschema.Draft202012Validator(schema).is_valid, candidates))


def changes(value, schema):
    """Pairs of a copy of `value` with one change, and whether the published schema allows that change."""
    allows = jsonschema.Draft202012Validator(schema).is_valid
    limit = schema.get("maxLength", 20)
    probes = [None, True, -1, 0, 0.5, 2, 2.0, "", "a-b", "a.b", "A b", "1 ms", "a" * limit, "a" * (limit + 1), {}]
    probes += schema.get("enum", [])
    if "prefixItems" not in schema:  # JSON Schema lets an interval have any length; we want its two ends
        probes.append([])
    if isinstance(value, dict):
        probes += [{**value, "Unknown": 1}, *({k: v for k, v in value.items() if k != key} for key in value)]
        for key, item in value.items():
            part = schema.get("properties", {}).get(key) or schema["additionalProperties"]
            yield from (({**value, key: changed}, valid) for changed, valid in changes(item, part))
    elif isinstance(value, list):
        part = schema.get("items") or schema["prefixItems"][0]
        yield from (([changed, *value[1:]], valid) for changed, valid in changes(value[0], part))
    yield from ((probe, allows(probe)) for probe in probes)


def accepted(candidate):
    try:
        return bool(parse_manifest(candidate))
    except ExpectedError:
        return False


@pytest.mark.parametrize("kind", SPECS)
def test_every_field_agrees_with_the_published_schema(shared_data, kind):
    schemas = (json.loads(path.read_bytes()) for path in (shared_data / "kernelindex/schemas").iterdir())
    schema = next(schema for schema in schemas if schema["title"] == kind)
    full = fullest(schema)
    jsonschema.validate(full, schema)
    assert json.loads(parse_manifest(full).text) == full
    assert [changed for changed, valid in changes(full, schema) if accepted(changed) != valid] == []
