"""The words in which tables say whether a row passed."""

import re

from graph_api.errors import ExpectedError
from graph_api.importers.syntax.csv_rows import folded
from graph_api.manifests.validation import shown

NOT_VERIFIED = "not_verified"
NOT_RUN = "not_run"

STATUS_HEADER = re.compile(
    r"(?:\w+_)?(?:status|disposition|verdict|outcome|correct(?:ness)?|pass(?:ed)?|success|valid|verified|failed)"
    r"|ok|result|check|error|(?:exit|return)_?code"
)

_OF_FAILURE = re.compile(r"err|fail|exit|return_?code|incorrect|invalid|oom|^rc$")
_OF_SUCCESS = re.compile(r"correct|pass|ok|success|valid|verif|match|check")
_YES, _NO = {"true", "yes", "y"}, {"false", "no", "n"}
_WORDS = {  # the first that matches holds
    "passed": r"^(?:pass(?:ed)?|ok|okay|success(?:ful)?|succeeded|correct|valid|verified|done|completed?|[✓✔✅])$",
    NOT_VERIFIED: r"^(?:not_?|un)(?:verified|checked)$",
    NOT_RUN: r"^skip|^not_?run$|^(?:not_?|un)supported$",
    "timeout": r"timed?_?out",
    "resource_exceeded": r"(?<![a-z])oom|out_?of_?(?:memory|resources)|resource_exceeded",
    "compile_error": r"compil|build",
    "incorrect_shape": r"shape",
    "incorrect_dtype": r"dtype",
    "incorrect_numerical": r"incorrect|wrong|mismatch",
    "runtime_error": r"fail|error|crash|abort|exception|[✗✘❌]",
}


def status_of(text: str, header: str) -> str:
    """A run's status, `NOT_VERIFIED` or `NOT_RUN`. A word that is not known is no evidence of a pass."""
    word, header = folded(text).removesuffix(".0"), folded(header)
    failed = "incorrect_numerical" if re.search("correct|match|verif", header) else "runtime_error"
    if _OF_FAILURE.search(header):
        if word in (*_NO, "", "0", "none"):
            return "passed"
    elif word in _YES or word in _NO:
        return "passed" if word in _YES else failed
    elif word in ("0", "1"):
        if not _OF_SUCCESS.search(header):
            message = f"Expected a word such as passed or failed, found {shown(text)}, which could mean either."
            raise ExpectedError("VALUE_INVALID", message, [header])
        return "passed" if word == "1" else failed
    unknown = failed if _OF_FAILURE.search(header) else "incomplete_evidence"
    return next((status for status, pattern in _WORDS.items() if re.search(pattern, word)), unknown)


def says_failed(text: str, header: str) -> bool:
    """For a column that only looks like one of statuses: `error` may as well hold the size of one."""
    if folded(header) in ("error", "result") and not re.search("[a-df-z]", text.lower()):
        return False
    try:
        return status_of(text, header) not in ("passed", NOT_VERIFIED, "incomplete_evidence")
    except ExpectedError:
        return False
