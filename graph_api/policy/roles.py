"""Who is asking, and what they may do."""

from dataclasses import dataclass
from enum import Enum

from graph_api.errors import ExpectedError


class Role(Enum):
    CONTRIBUTOR = "contributor"
    RUNNER = "runner"
    PUBLISHER = "publisher"
    MAINTAINER = "maintainer"


@dataclass(frozen=True, slots=True)
class Caller:
    actor: str
    role: Role
    sources: tuple[str, ...] = ()  # the slugs that the token speaks for


# The roles that have each role's rights. A maintainer is no runner: raising evidence takes controlled hardware.
_HOLDERS = {
    Role.CONTRIBUTOR: tuple(Role),
    Role.RUNNER: (Role.RUNNER,),
    Role.PUBLISHER: (Role.PUBLISHER, Role.MAINTAINER),
    Role.MAINTAINER: (Role.MAINTAINER,),
}


def acts_as(caller: Caller | None, role: Role) -> bool:
    return caller is not None and caller.role in _HOLDERS[role]


def require(caller: Caller | None, role: Role, action: str) -> Caller:
    if caller is None:
        raise ExpectedError("UNAUTHENTICATED", f"{action} needs a token. Send it as `Authorization: Bearer TOKEN`.")
    if not acts_as(caller, role):
        allowed = " or ".join(holder.value for holder in _HOLDERS[role])
        raise ExpectedError("FORBIDDEN", f"{action} needs a {allowed}'s token, and this is a {caller.role.value}'s.")
    return caller


def require_owner(caller: Caller, owner: str, action: str) -> None:
    """People look after what is their own, and maintainers after everything."""
    if caller.actor != owner:
        require(caller, Role.MAINTAINER, action)
