"""Spots text that would give away a person's account name or the layout of their machine.

It keeps local paths out of manifests and options, which are public for ever.
"""

import re

# Each pattern starts with one fixed character, which the search skips to: every new manifest goes through them.
_UNIX_HOME = re.compile(
    rb"/(?:(?i:home|users|root)[/\\]"
    # Clusters keep homes anywhere, such as /data1/workspace/NAME: so any deep absolute path outside the system's.
    rb"|(?:(?<![\w./\\*})\]-]/)|(?<=\\[nt]/)|(?<=-[IL]/))(?!(?:usr|opt|lib|dev|proc|sys)/)[\w.-]++/[\w.@-]++/)"
)
_WINDOWS_HOME = re.compile(rb"\\(?:(?i:home|users|root)[/\\]|(?<=\b[A-Z]:\\)\\?[\w .-]++\\{1,2}[\w .-]++\\)")
_WEB_ADDRESS = re.compile(rb"https?://[^\s\"'\\,]+")


def holds_home_path(record: bytes) -> bool:
    record = _WEB_ADDRESS.sub(b"", record.replace(b"\\/", b"/").replace(b"file://", b" "))
    return bool(_UNIX_HOME.search(record) or _WINDOWS_HOME.search(record))
