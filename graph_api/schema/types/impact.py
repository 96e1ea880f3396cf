"""What rests on a node."""

import strawberry


@strawberry.type
class ImpactQuery:
    pass
