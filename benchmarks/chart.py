"""Draws each mode's throughput against the peer's."""

from statistics import geometric_mean
from xml.sax.saxutils import escape

from benchmarks.bench import Json
from benchmarks.markdown import times
from benchmarks.parts.reads import MODES, ratios
from benchmarks.questions import QUESTIONS

_CONNECTIONS = "16"
_WIDTH, _LEFT, _LONGEST, _TOP, _ROW = 760, 250, 350, 64, 32
# The chart brings its own ground, since a page's theme need not be the system's.
_STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 } .title { font-weight: 600; font-size: 16px }
.note { fill: #59636e } .ground { fill: #ffffff } .ours { fill: #0969da } .peer { fill: #818b98 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9198a1 } .ground { fill: #0d1117 } .ours { fill: #4493f8 }
}
"""


def chart(reads: Json) -> str | None:
    """None until the peer and another mode have answered all five questions."""
    by_mode = reads["figures"].get(_CONNECTIONS, {})
    against = {mode: found.values() for mode in MODES if len(found := ratios(by_mode, mode)) == len(QUESTIONS)}
    if len(against) < 2:
        return None
    means = {mode: geometric_mean(each) for mode, each in against.items()}
    height = _TOP + _ROW * len(means) + 12
    summary = "; ".join(f"{MODES[mode]}: {times(mean)}" for mode, mean in means.items())
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" role="img">',
        f"<title>{escape(summary)}</title>",
        f"<style>{_STYLE}</style>",
        f'<rect class="ground" width="{_WIDTH}" height="{height}" rx="8"/>',
        '<text class="title" x="16" y="28">Throughput against @neo4j/graphql (the peer)</text>',
        f'<text class="note" x="16" y="48">Geometric mean of five questions at {_CONNECTIONS} connections</text>',
    ]
    for row, (mode, mean) in enumerate(means.items()):
        top, length = _TOP + _ROW * row, _LONGEST * mean / max(means.values())
        worst = "" if mode == "peer" else f'<tspan class="note" dx="8">worst {times(min(against[mode]))}</tspan>'
        side = "peer" if mode.startswith("peer") else "ours"
        lines += [
            f'<text x="{_LEFT - 10}" y="{top + 16}" text-anchor="end">{escape(MODES[mode])}</text>',
            f'<rect class="{side}" x="{_LEFT}" y="{top}" width="{length:.1f}" height="22" rx="2"/>',
            f'<text x="{_LEFT + length + 8:.1f}" y="{top + 16}">{times(mean)}{worst}</text>',
        ]
    return "\n".join([*lines, "</svg>", ""])
