"""What a user may say about files that do not say it themselves. The command line makes one option of each field."""

import re
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time
from typing import Any

from graph_api.errors import ExpectedError
from graph_api.importers.links import without_secrets
from graph_api.importers.privacy import holds_home_path
from graph_api.manifests.validation import shown

PROPOSED_COMMAND = "\ngraph-api import "  # in a refusal's message, what follows can be pasted

_MAX_LENGTH = 200
_SOFTWARE_NAMES = {"pytorch": "torch"}
_FORMS = {
    "commit": ("[0-9a-f]{40}", "a full commit id of 40 hex digits"),
    "precision": ("fp32|fp16|bf16", "fp32, fp16 or bf16"),
    "level": ("[0-9]{1,3}", "a level's number, such as 1"),
    "statistic": ("mean|median|min|max", "mean, median, min or max"),
    "decimal_mark": ("[.,]", "'.' or ','"),
    "software": (r"[a-z][a-z0-9_.+-]{0,49}=\S.{0,99}", "a name and a version, such as cuda=12.8"),
}


def _one(text: str) -> Any:
    return field(default=None, metadata={"help": text})


def _many(text: str) -> Any:
    return field(default=(), metadata={"help": f"{text} May be repeated."})


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """Raises `ExpectedError` for a value that cannot be right. What a file says itself is never overridden."""

    observed_at: str | None = _one("When it was measured, for files with no time: 2026-08-01T12:00:00Z or 2026-08-01.")
    repository: str | None = _one("The web address of the repository that holds the measured code. Needs --commit.")
    commit: str | None = _one("The full id of the commit that holds the measured code.")
    project: str | None = _one("The project that the measured code belongs to.")
    gpu: str | None = _one("The GPU's name, for records that name none.")
    checkout: str | None = _one("KernelBench: the checkout with the problems, for results kept outside it.")
    precision: str | None = _one("KernelBench: the precision of your own results: fp32, fp16 or bf16.")
    level: str | None = _one("KernelBench: the level of an eval_results.json that has no kernels beside it.")
    harness_version: str | None = _one("FlashInfer-Bench and SOL-ExecBench traces: the harness's version.")
    variant_axis: tuple[str, ...] = _many("A benchmark's parameter that is a tuning choice, not part of the problem.")
    software: tuple[str, ...] = _many(
        "A version that the file lacks: cuda=12.8, or driver, compiler, os or any library."
    )
    operation: str | None = _one("What all results computed. By default, each benchmark's name, or a table's.")
    axis_column: tuple[str, ...] = _many("Tables: a column that describes the problem, such as a size or an id.")
    value_column: tuple[str, ...] = _many("Tables: a column of results. Without --name-column, one implementation's.")
    name_column: tuple[str, ...] = _many(
        "Tables: a column that names the row's implementation. Value columns are then ranked apart."
    )
    status_column: str | None = _one("Tables: the column that says whether the row passed. An unknown word is no pass.")
    commit_column: str | None = _one("Tables: the column with the code's commit. Under 40 digits, it is a version.")
    time_column: str | None = _one("Tables: the column that says when the row was measured.")
    gpu_column: str | None = _one("Tables: the column with the GPU's name.")
    ignore_column: tuple[str, ...] = _many("Tables: a column that may differ between repeats, such as their number.")
    unit: str | None = _one("Tables: the unit of the results, such as ms or GB/s, where the header gives none.")
    statistic: str | None = _one("Tables: what each result is: mean, median, min or max.")
    decimal_mark: str | None = _one("Tables: '.' or ',', where the numbers leave it open.")

    def __post_init__(self) -> None:
        for option in fields(self):
            given = getattr(self, option.name)
            if option.default == ():
                texts = [given] if isinstance(given, str) else given or ()
                object.__setattr__(self, option.name, tuple(_checked(option.name, text) for text in texts))
            elif given is not None and option.name != "checkout":  # the one option that reaches no fact
                object.__setattr__(self, option.name, _checked(option.name, given))
        if self.repository and not (self.commit or self.commit_column):
            raise ExpectedError("OPTION_MISSING", "Expected --commit with --repository, found none.", ["--commit"])
        if len(self.versions) != len(set(self.software)):
            raise option_error("software", "one version of each", ", ".join(self.software))

    @property
    def versions(self) -> dict[str, str]:
        """`software`, by name."""
        pairs = (each.partition("=") for each in self.software)
        return {_SOFTWARE_NAMES.get(name, name): version for name, _, version in pairs}

    def given(self, *names: str) -> dict[str, Any]:
        """Those of `names` that are set, as JSON values from which the options can be made again."""
        values = {name: getattr(self, name) for name in names}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items() if value}

    def require(self, why: str, *names: str) -> None:
        if missing := [flag(name) for name in names if not getattr(self, name)]:
            raise ExpectedError("OPTION_MISSING", f"{why} Give {' and '.join(missing)}.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def option_error(name: str, expected: str, found: str) -> ExpectedError:
    return ExpectedError("OPTION_INVALID", f"{flag(name)}: expected {expected}, found {shown(found)}.")


def instant_of(moment: datetime) -> str:
    """In UTC and cut to milliseconds, as KernelIndex writes it. A time with no zone is taken for UTC."""
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return utc.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def _checked(name: str, text: str) -> str:
    text = text.strip()
    if name == "repository":
        if not (url := without_secrets(text)):
            raise ExpectedError("OPTION_INVALID", "--repository: expected an http or https address.")
        text = url.rstrip("/").removesuffix(".git")
    if not 0 < len(text) <= _MAX_LENGTH or not text.isprintable() or holds_home_path(text.encode()):
        raise option_error(name, f"1 to {_MAX_LENGTH} printable characters and no local path", text)
    if name == "observed_at":
        return _instant(text)
    if name in _FORMS:
        pattern, expected = _FORMS[name]
        if not re.fullmatch(pattern, text.lower()):
            raise option_error(name, expected, text)
        key, equals, value = text.partition("=")  # a version keeps its case
        return key.lower() + equals + value
    return text


def _instant(text: str) -> str:
    try:
        if len(text) == len("2026-08-01"):
            return instant_of(datetime.combine(date.fromisoformat(text), time()))
        if (moment := datetime.fromisoformat(text.upper())).tzinfo:
            return instant_of(moment)
    except ValueError, OverflowError:
        pass
    raise option_error("observed_at", "a time with its zone, such as 2026-08-01T12:00:00Z, or a day", text)
