"""What people call a kernel, a unit, an environment and a protocol. Each name follows from one manifest alone."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from graph_api.policy.gpu import gpu_of

Spec = Mapping[str, Any]

KERNEL_LABEL = "kernel"
SEPARATOR = " · "

_UNIT_WORDS = {"us": "µs", "bytes": "B", "byte": "B", "per": "/", "qps": "QPS", "fps": "FPS"}
_SIZE = re.compile(r"([kmgt])(i?)b(ps)?")
_OPERATIONS = re.compile(r"[kmgtpe]?flops?|[gtp]ops")
_HEX = re.compile(r"\b[0-9a-f]{7,40}\b")
_LEFT_OVER = re.compile(r"\s*[(\[]\s*[)\]]|(?:\s+(?:at|commit)|[\s@#:,_-])+$")
_TIMED = re.compile(r"Timed: ([^,]+),")
_SETTING = re.compile(r"(?<=; )[\w-]+=[^;]*?(?=;|\.$)")


def unit_as_written(unit: str) -> str:
    """`GB/s` for the stored `gb_s`. A unit that is not known stays as it is."""
    words = re.sub(r"(?<!_per)_s$", "_per_s", unit).split("_")
    if not any(word in _UNIT_WORDS or _SIZE.fullmatch(word) or _OPERATIONS.fullmatch(word) for word in unit.split("_")):
        return unit
    return " ".join(map(_unit_word, words)).replace(" / ", "/")


def _unit_word(word: str) -> str:
    if size := _SIZE.fullmatch(word):
        return f"{size[1].upper()}{size[2]}B{size[3] or ''}"
    return word.upper() if _OPERATIONS.fullmatch(word) else _UNIT_WORDS.get(word, word)


def implementation_name(manifest: Spec) -> str:
    """The label `kernel`; else the part of the title that is the entry point; else the title without the revision."""
    metadata, spec = manifest["metadata"], manifest["spec"]
    if label := metadata.get("labels", {}).get(KERNEL_LABEL):
        return str(label)
    parts: list[str] = (metadata.get("title") or metadata["name"]).split(SEPARATOR)
    symbol = _plain(spec["callable"].get("symbol", ""))
    parts = [part for part in parts if _plain(part) == symbol][-1:] or parts
    kept = filter(None, (_without(spec["projectRevision"], part) for part in parts))
    return SEPARATOR.join(kept) or str(metadata["name"])


def _without(revision: Spec, text: str) -> str:
    rest = _HEX.sub(lambda found: "" if revision.get("commit", "").startswith(found[0]) else found[0], text)
    version = revision.get("version")
    if version and version.replace("-", " ") in rest.replace("-", " "):  # spares most titles a new pattern
        pattern = "[ -]".join(map(re.escape, version.split("-")))
        rest = re.sub(rf"(?<![^\s@(\[-])v?{pattern}(?![\w.])", "", rest)
    return text if rest == text else " ".join(_LEFT_OVER.sub("", rest).split())


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "_", text.casefold())


def environment_title(spec: Spec) -> str:
    hardware, software, settings = spec["hardware"], spec["software"], spec.get("settings", {})
    form_factor, framework = hardware.get("formFactor", ""), software.get("framework")
    versions = {
        "CUDA": software.get("cudaToolkit"),
        "driver": software.get("driver"),
        **({framework["name"]: framework["version"]} if framework else {}),
        **dict(sorted(software.get("libraries", {}).items())),
    }
    return _joined(
        [
            (f"{hardware['count']} × " if hardware.get("count", 1) > 1 else "") + gpu_of(hardware).name,
            form_factor.replace(":", " ", 1) if form_factor.startswith("runner:") else None,
            ", ".join(f"{name.replace('_', ' ')} {version}" for name, version in versions.items() if version),
            software.get("compiler"),
            software.get("operatingSystem"),
            {True: "ECC on", False: "ECC off"}.get(settings.get("eccEnabled")),
            "locked clocks" if settings.get("clocksLocked") else None,
        ]
    )


def protocol_title(spec: Spec) -> str:
    """Notes count where they name what is timed (`Timed: …,`) or list settings (`; name=value`)."""
    harness, method, comparability = spec["harness"], spec["measurement"], spec.get("comparability", {})
    notes, named = comparability.get("notes", ""), _plain(harness["name"]).split("_")
    timed = _TIMED.match(notes)
    family = " ".join(word for word in comparability.get("family", "").split("_") if word not in named)
    parts = [
        " ".join(filter(None, (harness["name"], harness.get("version")))),
        timed[1] if timed else family,
        method["primaryStatistic"],
        "locked clocks" if spec.get("devicePolicy", {}).get("clocksLocked") else None,
        ", ".join(_SETTING.findall(notes)),
    ]
    return _joined(part for part in parts if part != "unspecified")


def _joined(parts: Iterable[str | None]) -> str:
    return SEPARATOR.join(filter(None, parts))
