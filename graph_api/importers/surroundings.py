"""What importers learn from where a file lies: its folder, its neighbours and its git checkout.

They ask only through this class. So a client can send the answers along with the file, as its own claims, and a
server reads the file without ever looking around on its own disk.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from graph_api.errors import ExpectedError
lazy from graph_api.importers.files import UpstreamFile


class Answer(NamedTuple):
    texts: Sequence[str] = ()
    files: Sequence[UpstreamFile] = ()
    failure: tuple[str, str] | None = None  # a code and a message


class Surroundings:
    def __init__(self, *, sent: bool = False) -> None:
        self.answers: dict[str, Answer] = {}
        self._sent = sent

    def texts(self, question: str, find: Callable[[], Sequence[str]]) -> Sequence[str]:
        return self._answer(question, lambda: Answer(texts=find())).texts

    def text(self, question: str, find: Callable[[], str | None]) -> str | None:
        return next(iter(self.texts(question, lambda: [found] if (found := find()) else [])), None)

    def files(self, question: str, find: Callable[[], Sequence[UpstreamFile]]) -> Sequence[UpstreamFile]:
        return self._answer(question, lambda: Answer(files=find())).files

    def _answer(self, question: str, find: Callable[[], Answer]) -> Answer:
        if not self._sent:
            try:
                self.answers[question] = find()
            except ExpectedError as error:
                self.answers[question] = Answer(failure=(error.code, error.message))
            except OSError as error:
                self.answers[question] = Answer(failure=("FILE_UNREADABLE", f"Cannot read it: {error.strerror}."))
        answer = self.answers.get(question, Answer())
        if answer.failure:
            raise ExpectedError(*answer.failure)
        return answer
