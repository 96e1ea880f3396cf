"""The ways to write."""

import strawberry


@strawberry.type
class Mutation:
    pass
