"""A result of any tool that knows a benchmark's name and parameters, as a run and all that it rests on."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.native.conversions import nanoseconds, present, software_of
from graph_api.importers.native.parameters import add_problem, described, fitted, named_implementation, readable
from graph_api.importers.native.recording import Record, Recorder, Spec
from graph_api.importers.options import ImportOptions, option_error
from graph_api.importers.titles import shortened
from graph_api.ledger.facts import SourceFact
from graph_api.manifests.fields import COMMIT_PATTERN
from graph_api.manifests.validation import shown
from graph_api.policy.names import KERNEL_LABEL, SEPARATOR

_OPTIONS = ("observed_at", "project", "repository", "commit", "gpu", "operation", "variant_axis", "decimal_mark")


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    benchmark: str  # the operation, unless the user names one
    parameters: Mapping[str, Any]  # the workload, but for those that the user calls variants
    kernel: str  # the implementation's name
    external_id: str
    protocol: Spec
    hardware: Spec
    outcome: Spec  # the run's status, timing, measurements and correctness
    title: str | None = None  # a shorter form of `benchmark`
    program: str = ""  # keeps apart benchmarks of one name
    symbol: str | None = None  # all that tells the implementation from others, if `kernel` does not
    build: str | None = None  # shown after the name, such as a tiling
    project: str | None = None
    revision: Spec | None = None
    observed_at: str | None = None
    settings: Spec | None = None  # the device's
    detail: str | None = None  # tells this run's title from others of its implementation and workload
    verified: bool = True  # False where the tool says that it did not check the output
    reading: Spec = field(default_factory=dict)  # what it takes to read it again, besides options


@dataclass(frozen=True)
class Results:
    """What the file says holds; the options fill in the rest."""

    recorder: Recorder
    source: SourceFact
    tool: str
    options: ImportOptions

    @cached_property
    def _given(self) -> Spec:
        return self.options.given(*_OPTIONS, "software")

    @cached_property
    def _software(self) -> Spec:
        return software_of({}, self.options.versions)

    def add(self, record: Record, result: Result, used: Mapping[str, Any] | None = None) -> None:
        """`used` holds the options that only this format reads."""
        recorder, options = self.recorder, self.options
        variant = {name: value for name, value in result.parameters.items() if name in options.variant_axis}
        parameters = {name: value for name, value in result.parameters.items() if name not in options.variant_axis}
        program, operation = "" if options.operation else result.program, options.operation or result.benchmark
        scope = "/".join(dict.fromkeys(filter(None, (options.project, program)))) or self.tool
        short = options.operation or result.title or operation
        title = SEPARATOR.join(filter(None, (shortened(short, 100), program)))
        problem = add_problem(recorder, record, scope, operation, parameters, title)
        name, symbol = result.kernel, result.symbol or result.kernel
        if variant:
            name, symbol = " ".join([name, *readable(variant)]), " ".join([symbol, *described(variant)])
        revision = options.given("repository") | (result.revision or options.given("commit"))
        code_title = SEPARATOR.join(filter(None, (name, result.build)))
        run = {
            "implementationDigest": recorder.add(
                "ImplementationRevision",
                named_implementation(problem.operation, symbol, revision),
                record,
                code_title,
                project=options.project or result.project,
                labels={KERNEL_LABEL: shortened(name)},
            ),
            "workloadDigest": problem.workload,
            "protocolDigest": recorder.protocol(result.protocol, record),
            "environmentDigest": recorder.environment(
                result.hardware, record, self._software, **present(settings=result.settings)
            ),
            "observedAt": result.observed_at or options.observed_at,
            "sourceNative": {
                "source": self.tool,
                "benchmark": fitted(result.benchmark, 200),
                "externalId": fitted(result.external_id, 500),
            },
            **result.outcome,
            **({} if result.verified else {"correctness": {"comparator": "not_verified"}}),
        }
        caveat = None if result.verified else "not verified"
        parts = [None if short in name else short, shortened(name, 100), caveat, result.detail]
        recorder.run(
            run,
            record,
            SEPARATOR.join(filter(None, [*parts, ", ".join(problem.settings)])),
            self.source,
            reading={"options": self._given | dict(used or {}), **result.reading},
            labels={"verification": caveat},
        )


def check_variant_axes(options: ImportOptions, parameters: Iterable[str]) -> None:
    """A misspelt one would silently stay a part of the workload."""
    if options.variant_axis:
        names = dict.fromkeys(parameters)
        if unknown := [axis for axis in options.variant_axis if axis not in names]:
            raise option_error("variant_axis", f"one of the file's ({', '.join(list(names)[:30])})", unknown[0])


def program_name(path: str) -> str:
    """Without its folders, which may be a person's home."""
    return re.split(r"[/\\]", path)[-1].removesuffix(".exe")


def revision_of(commit: str) -> Spec:
    """A manifest's commit has all 40 digits. Anything shorter, or marked as edited, is a version."""
    return {"commit": commit.lower()} if re.fullmatch(COMMIT_PATTERN, commit.lower()) else {"version": commit}


def protocol_of(
    harness: Spec, timer: str, statistic: str, family: str, timed: str, settings: Mapping[str, Any]
) -> Spec:
    return {
        "harness": harness,
        "measurement": {"timer": timer, "primaryStatistic": statistic},
        "comparability": {"family": family, "notes": fitted("; ".join([timed, *described(settings)]) + ".", 1000)},
    }


def passed(
    statistic: str,
    unit: str,
    times: Mapping[str, float | None],
    samples: float | None = None,
    std: float | None = None,
    rates: Mapping[str, float | None] | None = None,
) -> Spec:
    """The outcome of a timed run. `times` has the fields of `latencyNs`, and `rates` is by unit."""
    if (times.get(statistic) or 0) <= 0:
        raise ExpectedError("VALUE_INVALID", f"Expected a time above 0, found {shown(times.get(statistic))}.")
    listed = [("latency", "ns", "std", None if std is None else nanoseconds(std, unit))]
    measurements = [
        {"metric": metric, "unit": its_unit, "statistic": its_statistic, "value": value}
        for metric, its_unit, its_statistic, value in (
            *listed,
            *(("throughput", rate_unit, "mean", rate) for rate_unit, rate in (rates or {}).items()),
        )
        if value is not None
    ]
    latencies = {name: nanoseconds(time, unit) for name, time in times.items() if time is not None}
    timing = present(primaryStatistic=statistic, samples=samples, latencyNs=latencies)
    return present(status="passed", timing=timing, measurements=measurements or None)
