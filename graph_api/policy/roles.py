"""Who is asking."""

from dataclasses import dataclass
from enum import Enum


class Role(Enum):
    CONTRIBUTOR = "contributor"
    RUNNER = "runner"
    PUBLISHER = "publisher"
    MAINTAINER = "maintainer"


@dataclass(frozen=True, slots=True)
class Caller:
    actor: str
    role: Role
