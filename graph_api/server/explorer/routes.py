"""The explorer's pages and files. Every page is the same shell, which names the module that draws it."""

import re
from hashlib import sha256
from pathlib import Path
from string import Template

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from graph_api.server.explorer import graphiql

_FOLDER = Path(__file__).parent
_STATIC = _FOLDER / "static"

_PAGES = {
    "/": "home",
    "/search": "search",
    "/runs": "runs",
    "/runs/{ref:path}": "run",
    "/operations": "operations",
    "/operations/{ref}": "operation",
    "/workloads/{ref}": "workload",
    "/groups/{ref:path}": "group",
    "/nodes/{ref:path}": "node",
    "/fastest": "fastest",
    "/scaling/{ref}": "scaling",
    "/history/{ref}": "history",
    "/compare": "compare",
    "/speedup": "speedup",
    "/log": "log",
    "/account": "account",
    "/findings": "findings",
    "/console": "console",
}
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".graphql": "text/plain"}
_OWN_ONLY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_NO_HTML = "require-trusted-types-for 'script'; trusted-types 'none'"
_GUARDS = {
    "content-security-policy": f"{_OWN_ONLY}; style-src 'self'; img-src 'self'; {_NO_HTML}",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}
# GraphiQL's editor writes HTML and styles, and its stylesheet holds its fonts.
_CONSOLE_POLICY = f"{_OWN_ONLY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src data:"

_FRAGMENTS = list(re.finditer(rb"fragment (\w+) .*?\n}\n", (_FOLDER / "fragments.graphql").read_bytes(), re.DOTALL))


def _content(path: Path) -> bytes:
    """An operation is served with the shared fragments that it spreads."""
    content = path.read_bytes()
    if path.suffix != ".graphql":
        return content
    for fragment in reversed(_FRAGMENTS):  # one spreads only those above it
        if re.search(rb"\.\.\.%b\b" % fragment[1], content):
            content += b"\n" + fragment[0]
    return content


_FILES = {path: _content(path) for path in sorted(_STATIC.rglob("*")) if path.suffix in _MEDIA_TYPES}
# The address changes with the content, so a browser keeps the files and a later page costs it one query.
_ASSETS = f"/static/{sha256(b''.join(_FILES.values())).hexdigest()[:12]}"
_SHELL = Template((_FOLDER / "shell.html").read_text(encoding="utf-8"))


def operation_of(page: str) -> str:
    return _FILES[_STATIC / "queries" / f"{page}.graphql"].decode()


def shell_of(page: str, status: int = 200) -> Response:
    reads = "true" if _STATIC / "queries" / f"{page}.graphql" in _FILES else ""
    html = _SHELL.substitute(assets=_ASSETS, page=page, reads=reads, graphiql=graphiql.ADDRESS)
    policy = {"content-security-policy": _CONSOLE_POLICY} if page == "console" else {}
    return HTMLResponse(html, status, _GUARDS | policy | {"cache-control": "no-cache" if status == 200 else "no-store"})


def _page(path: str, name: str) -> Route:
    async def page(_: Request) -> Response:
        return shell_of(name)

    return Route(path, page)


async def _file(request: Request) -> Response:
    path = _STATIC / request.path_params["name"]
    if path not in _FILES:
        raise HTTPException(404)
    headers = _GUARDS | {"cache-control": "max-age=31536000, immutable"}
    return Response(_FILES[path], media_type=_MEDIA_TYPES[path.suffix], headers=headers)


ROUTES: list[BaseRoute] = [
    *(_page(path, name) for path, name in _PAGES.items()),
    Route(f"{_ASSETS}/{{name:path}}", _file),
    graphiql.ROUTE,
]
