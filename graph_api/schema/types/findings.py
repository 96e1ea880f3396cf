"""What is wrong with the data."""

import strawberry


@strawberry.type
class RunFindings:
    pass


@strawberry.type
class FindingQuery:
    pass
