"""Which runs may be ranked together, and how those that may not differ."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graph_api.manifests.canonical import digest_of


def correctness_key(workload_spec: Mapping[str, Any]) -> str:
    return digest_of({"correctness": workload_spec["correctness"]})


def comparison_key(
    *, operation: str, workload: str, protocol: str, environment: str, correctness: str, metric: str
) -> str:
    """KernelIndex's key of a comparison group, from four manifest digests, a correctness key and a metric key."""
    return digest_of(
        {
            "v": 1,
            "operation": operation,
            "workload": workload,
            "protocol": protocol,
            "environment": environment,
            "correctness": correctness,
            "metric": metric,
        }
    )


def differences(sides: Sequence[Mapping[str, Any]]) -> list[tuple[str, list[Any]]]:
    """Each dotted path at which the sides disagree, with every side's value (None where absent). Lists stay whole."""
    return list(_differing(list(sides), ()))


def _differing(values: list[Any], path: tuple[str, ...]) -> Iterator[tuple[str, list[Any]]]:
    if all(value == values[0] for value in values):
        return
    objects = all(value is None or isinstance(value, Mapping) for value in values)
    keys = sorted({key for value in values if value for key in value}) if objects else []
    if not keys:  # `settings: {}` against no `settings` is a difference too: their digests differ
        yield ".".join(path), values
    for key in keys:
        yield from _differing([value.get(key) if value else None for value in values], (*path, key))
