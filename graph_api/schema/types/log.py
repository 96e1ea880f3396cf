"""The log and its proofs."""

import strawberry


@strawberry.type
class RunProofs:
    pass


@strawberry.type
class LogQuery:
    pass
