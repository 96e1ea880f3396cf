"""The GraphQL types and the executor that runs operations on them."""
