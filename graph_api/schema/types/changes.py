"""The live feed."""

import strawberry


@strawberry.type
class Subscription:
    pass
