"""Spots text that would give away a person's account name or the layout of their machine."""

import re

_HOME = re.compile(
    rb"[/\\](?i:home|users|root)[/\\]"
    # Clusters keep homes anywhere, such as /data1/workspace/ada: so any deep absolute path outside the system's.
    rb"|/(?:(?<![\w./\\*})\]-]/)|(?<=\\[nt]/)|(?<=-[IL]/))(?!(?:usr|opt|lib|dev|proc|sys)/)[\w.-]++/[\w.@-]++/"
    rb"|:(?<=\b[A-Z]:)\\{1,2}[\w .-]++\\{1,2}[\w .-]++\\"
)
_WEB_ADDRESS = re.compile(rb"https?://[^\s\"'\\,]+")


def holds_home_path(record: bytes) -> bool:
    record = record.replace(b"\\/", b"/").replace(b"file://", b" ")
    return bool(_HOME.search(_WEB_ADDRESS.sub(b"", record)))
