"""Figures as Markdown."""

from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    """With no more digits than a repeat would confirm."""
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{number(ratio)}x"


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---", *["---:"] * (len(head) - 1)], *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)
