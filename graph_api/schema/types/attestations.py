"""Attestations and their chains."""

import strawberry


@strawberry.type
class RunAttestations:
    pass


@strawberry.type
class AttestationQuery:
    pass
