"""The GraphQL types, by subject."""
