"""The stored format. Only the log, the files and the private rows have one: a rebuild makes all else from them."""

from graph_api.errors import ExpectedError

FORMAT = 2


def check_format(of: str, found: int) -> None:
    if found > FORMAT:
        raise ExpectedError(
            "FORMAT_TOO_NEW",
            f"This {of} has format {found}, and this release reads up to {FORMAT}. Nothing was changed. "
            "Upgrade kernel-provenance-graph.",
        )
