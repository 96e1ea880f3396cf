"""Links to upstream pages, in the form in which they may be published."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from graph_api.manifests.manifest import Manifest

# Sources whose records hold no link at all.
SOURCE_PAGES = {"sol-execbench": "https://research.nvidia.com/benchmarks/sol-execbench"}

_TREE_PREFIXES = {"github.com": "", "huggingface.co": "", "gitlab.com": "/-"}


def public_url(url: str | None) -> str | None:
    """A web address without its credentials. Anything else, such as a `file:` or `javascript:` URL, gives None."""
    if not url:
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def without_secrets(url: str | None) -> str | None:
    """`public_url`, also without its query, which in a download link often holds a token."""
    public = public_url(url)
    return urlsplit(public)._replace(query="", fragment="").geturl() if public else None


def repository_url(reference: Mapping[str, Any], path: str | None = None) -> str | None:
    """The page of a `{repository, commit}` object, pinned to the commit on hosts whose addresses we know."""
    url, commit = public_url(reference.get("repository")), reference.get("commit")
    prefix = _TREE_PREFIXES.get(urlsplit(url).netloc) if url and commit else None
    if url is None or prefix is None:
        return url
    root = url.rstrip("/").removesuffix(".git") + prefix
    return f"{root}/blob/{commit}/{quote(path.lstrip('/'))}" if path else f"{root}/tree/{commit}"


def own_url(manifest: Manifest) -> str | None:
    """The closest upstream page that a manifest names for itself; of several, one that is pinned to its commit."""
    urls = [public_url(reference["url"]) for reference in manifest.metadata.get("sourceRefs", ())]
    if revision := manifest.spec.get("projectRevision"):
        urls.append(repository_url(revision, manifest.spec["callable"].get("path")))
        if commit := revision.get("commit"):
            urls.sort(key=lambda url: commit not in (url or ""))
    return _first(urls)


def run_url(
    run: Manifest, protocol: Manifest | None, implementation_url: str | None, source_url: str | None
) -> str | None:
    """The run's own link, else its implementation's, its source's or its harness's."""
    if url := own_url(run) or implementation_url or source_url:
        return url
    harnesses: list[Mapping[str, Any]] = [
        run.spec.get("evidence", {}).get("harness", {}),
        protocol.spec["harness"] if protocol else {},
    ]
    return _first(map(repository_url, harnesses)) or SOURCE_PAGES.get(run.spec.get("sourceNative", {}).get("source"))


def _first(urls: Iterable[str | None]) -> str | None:
    return next(filter(None, urls), None)
