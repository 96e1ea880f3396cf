"""Search."""

import strawberry


@strawberry.type
class SearchQuery:
    pass
