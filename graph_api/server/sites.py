"""Which names may reach this server, and which sites' pages may read from it."""

import re
from functools import lru_cache
from ipaddress import ip_address

from graph_api.errors import ExpectedError
from graph_api.settings import Settings

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::\d{1,5})?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST.pattern}")
_LOCAL_ORIGIN = re.compile(r"https?://(?:(?:[a-z0-9-]+\.)*localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?")


class Sites:
    def __init__(self, settings: Settings, own_host: str) -> None:
        hosts = _listed(settings.allowed_hosts, _HOST, "GRAPH_API_ALLOWED_HOSTS", "api.example.org")
        origins = _listed(settings.allowed_origins, _ORIGIN, "GRAPH_API_ALLOWED_ORIGINS", "https://app.example.org")
        self._hosts = {host.partition(":")[0] for host in hosts} | {own_host.lower(), "host.docker.internal"}
        self._origins = {re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", origin) for origin in origins}
        self.serves = lru_cache(64)(self._serves)

    def _serves(self, host: bytes) -> bool:
        """DNS rebinding needs a name in public DNS, so addresses and names without a dot need no listing."""
        found = _HOST.fullmatch(host.decode("latin-1").lower())
        if found is None:
            return not host  # no browser leaves it out
        name = found["name"] or found["address"]
        listed = not self._hosts.isdisjoint((name, "*"))
        return listed or "." not in name or name.endswith(".localhost") or _is_address(name)

    def shares_with(self, origin: bytes, host: bytes) -> bool:
        text = origin.decode("latin-1")
        own = origin.partition(b"://")[2] == host
        return own or not self._origins.isdisjoint((text, "*")) or bool(_LOCAL_ORIGIN.fullmatch(text))


def _listed(setting: str, pattern: re.Pattern[str], name: str, example: str) -> list[str]:
    entries = [entry.removesuffix("/") for entry in setting.lower().replace(",", " ").split()]
    for entry in entries:
        if entry != "*" and not pattern.fullmatch(entry):
            raise ExpectedError("SETTING_INVALID", f"{name}: expected entries such as {example}, found {entry!r}.")
    return entries


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
