"""The explorer's pages and files."""

from starlette.routing import BaseRoute

ROUTES: list[BaseRoute] = []
