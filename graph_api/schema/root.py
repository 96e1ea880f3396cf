"""The schema. `python -m graph_api.schema.root > schema.graphql` writes the committed copy."""

import strawberry
from strawberry.schema.config import StrawberryConfig

from graph_api.schema.scalars import SCALARS
from graph_api.schema.types.changes import Subscription
from graph_api.schema.types.mutation import Mutation
from graph_api.schema.types.query import Query

SCHEMA = strawberry.Schema(Query, Mutation, Subscription, config=StrawberryConfig(scalar_map=SCALARS))
GRAPHQL_SCHEMA = SCHEMA._schema  # Strawberry defines the types; our executor runs them

if __name__ == "__main__":
    print(SCHEMA.as_str())
