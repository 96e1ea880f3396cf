"""Baseline timings: `{level: {problem file: statistics}}`, in a file that is named for its mode."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import Outcomes
from graph_api.importers.native.conversions import hardware_of, identifier, slug, software_of
from graph_api.importers.native.kernelbench import manifests
from graph_api.importers.native.kernelbench.checkout import COMMITTED_AT, UPSTREAM
from graph_api.importers.native.recording import Record, Recorder
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import json_document

_MODES = {  # key, interface, title
    "torch": ("torch", "torch_eager", "PyTorch eager"),
    "torch_compile_inductor_default": ("torch-compile-inductor", "torch_compile_inductor", "torch.compile (inductor)"),
}
_PROVIDERS = {"H100_Modal": "Modal", "H100_PCIe_LambdaLabs": "Lambda Labs"}


@dataclass(frozen=True, slots=True)
class Baselines:
    recorder: Recorder
    options: ImportOptions
    name: str  # the host's folder and the file
    published: bool
    problem_at: Callable[[str], UpstreamFile]

    def outcomes(self, file: UpstreamFile) -> Outcomes:
        return self.recorder.each(_entries(file), partial(self._entry, manifests.only_gpu(file)))

    def _entry(self, only_gpu: str | None, record: Record) -> None:
        recorder, options = self.recorder, self.options
        written = record.json.python_value()  # null where the problem failed
        statistics = manifests.check_statistics({} if written is None else written)
        entry = record.locator.replace("~0", "~")[1:]
        file = self.problem_at(path := f"KernelBench/{entry}")
        problem = manifests.add_problem(
            recorder, file, path, manifests.AS_WRITTEN if self.published else options.precision
        )
        host, _, file_name = self.name.rpartition("/")
        mode = re.sub(r"^baseline_time_|\.json(\.\w+)?$", "", file_name.lower())
        key, interface, mode_title = _MODES.get(mode) or (slug(mode), identifier(mode), mode.replace("_", " "))
        code = manifests.implementation(
            problem,
            {"symbol": "Model.forward", "interface": interface},
            problem.source,
            {},
            {"declared": "MIT", "concluded": "MIT"} if self.published else {},
        )
        protocol = manifests.PUBLISHED_PROTOCOL if self.published else manifests.OWN_PROTOCOL
        source = UPSTREAM.source if self.published else manifests.OWN
        native = {"source": source.slug, "benchmark": self.name, "externalId": f"{host}/{key}/{entry}".lstrip("/")}
        gpu = statistics.get("hardware") or only_gpu or options.gpu or ""
        software = software_of({}, {} if self.published else options.versions)
        run = {
            "implementationDigest": recorder.add(
                "ImplementationRevision", code, problem.record, mode_title, project="PyTorch", link=file.url
            ),
            "workloadDigest": problem.workload,
            "protocolDigest": recorder.protocol(protocol, record),
            "environmentDigest": recorder.environment(hardware_of(gpu), record, software),
            "observedAt": COMMITTED_AT if self.published else options.observed_at,
            **(
                {"status": "runtime_error", "sourceNative": native}
                if written is None
                else manifests.timed(statistics, native)
            ),
        }
        # A user's folder is often named for a host that the script was shipped with, so their GPU is shown instead.
        title = f"{problem.title} · {mode_title} · {_PROVIDERS.get(host, host) if self.published else gpu}"
        name = f"kernelbench-{host}-{key}-l{entry.removeprefix('level').removesuffix('.py')}"
        used = options.given("observed_at", "precision", "gpu", "software")
        reading = {} if self.published else {"name": self.name, "options": used}
        recorder.run(run, record, title, source, reading=reading, companions=[file], name=name)


def _entries(file: UpstreamFile) -> Iterator[Record]:
    for level, problems in json_document(file).members("the levels").items():
        for name, node in problems.members("a level's problems").items():
            yield Record.at(file, node, level, name)
