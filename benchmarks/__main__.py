"""Runs the parts, merges their figures into one file, and prints them."""

import secrets
import signal
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import orjson
from platformdirs import user_cache_path

from benchmarks.bench import Bench, BenchmarkError, Json, say
from benchmarks.chart import chart
from benchmarks.datasets import STORES
from benchmarks.machine import describe_machine
from benchmarks.parts import everything, frontend, importing, kernels, million, reads, start
from benchmarks.questions import QUESTIONS
from graph_api.settings import APPLICATION

PARTS = {
    "reads": reads,
    "frontend": frontend,
    "kernels": kernels,
    "import": importing,
    "start": start,
    "million": million,
    "everything": everything,
}
_CHART = Path(__file__).parents[1] / "docs" / "performance.svg"


def _some_of(name: str, choices: Iterable[str], description: str) -> Callable[..., Any]:
    allowed = list(choices)

    def chosen(context: click.Context, option: click.Parameter, text: str) -> tuple[str, ...]:
        return tuple(click.Choice(allowed).convert(each, option, context) for each in text.split(",") if each)

    return click.option(name, default=",".join(allowed), callback=chosen, metavar="LIST", help=description)


def _counts(context: click.Context, option: click.Parameter, text: str) -> tuple[int, ...]:
    return tuple(click.IntRange(1).convert(each, option, context) for each in text.split(","))


@click.command(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--export",
    required=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="KernelIndex's catalogue export, as .jsonl.zst.",
)
@click.option(
    "--work",
    default=user_cache_path(APPLICATION) / "benchmarks",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keeps the loaded stores, the peer, results.json and results.md.",
)
@click.option("--chart", "chart_file", default=_CHART, type=click.Path(dir_okay=False, path_type=Path), help="The SVG.")
@click.option(
    "--seconds", default=3, type=click.IntRange(1), help="Of each turn under load; a tenth for a lone operation."
)
@click.option("--warmup", default=20, type=click.IntRange(0), help="Seconds for each Neo4j that was just started.")
@click.option(
    "--seed", default=lambda: secrets.randbelow(10**6), type=int, show_default="a new one", help="Draws the keys."
)
@_some_of("--modes", reads.MODES, "For `reads`. Without `peer`, ratios use the peer's earlier figures.")
@_some_of("--questions", QUESTIONS, "For `reads` and `million`.")
@click.option("--connections", default="16,1", callback=_counts, metavar="LIST", help="`million` takes the first.")
@click.option("--runs", default=1_000_000, type=click.IntRange(10_000), help="In the large synthetic store.")
@click.option("--import-runs", default=30_000, type=click.IntRange(1000), help="In the synthetic file of `import`.")
@_some_of("--files", importing.FILES, "For `import`. `start` takes the export unless it is left out.")
@_some_of("--baselines", ("released", "peer"), "For `import`, `start` and `million`. It may be empty.")
@click.option("--giants/--no-giants", default=True, help="Whether `million` goes on to time its giants.")
@_some_of("--stores", STORES, "For `kernels` and `everything`.")
@click.option("--whole-store", is_flag=True, help="Also retract, audit, back up and restore all of the large store.")
def main(parts: tuple[str, ...], chart_file: Path, **options: Any) -> None:
    """Measures the product, by default every part. Run it on an idle machine.

    Prints the tables of the parts that ran. The work folder's results.md has those of earlier runs too.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    bench = Bench(**options)
    bench.work.mkdir(parents=True, exist_ok=True)
    file = bench.work / "results.json"
    results: Json = orjson.loads(file.read_bytes()) if file.exists() else {}
    conditions = {"machine": describe_machine(), "seed": bench.seed, "seconds": bench.seconds, "warmup": bench.warmup}
    failures = []
    for name in parts or PARTS:
        say(f"{name}, with seed {bench.seed}")
        try:
            results[name] = PARTS[name].measure(bench, results.get(name, {})) | {"conditions": conditions}
        except BenchmarkError as error:
            say(f"{name} failed: {error.message}")
            failures.append(name)
            continue
        file.write_bytes(orjson.dumps(results, option=orjson.OPT_INDENT_2))
        sections = {part: _section(part, results[part]) for part in PARTS if part in results}
        file.with_suffix(".md").write_text("\n".join(sections.values()), encoding="utf-8")
        print(sections[name], flush=True)
        if name == "reads" and (drawn := chart(results[name])):
            chart_file.write_text(drawn, encoding="utf-8")
        if _holds_error(results[name]):
            failures.append(name)
    if failures:
        raise BenchmarkError(f"Something failed in: {', '.join(failures)}.")


def _section(name: str, results: Json) -> str:
    conditions = "On {machine}. `--seconds {seconds} --warmup {warmup} --seed {seed}`.".format(**results["conditions"])
    return "\n\n".join([f"## {PARTS[name].TITLE}", conditions, *PARTS[name].report(results)]) + "\n"


def _holds_error(results: object) -> bool:
    return isinstance(results, dict) and ("error" in results or any(map(_holds_error, results.values())))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
