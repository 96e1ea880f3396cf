"""uvicorn's HTTP protocol, which by itself keeps reading a request's headers for as long as they come."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MOST_HEAD_BYTES = 2**16


class BoundedProtocol(HttpToolsProtocol):
    _unfinished: object = None  # the scope of a request whose headers are still arriving
    _head_bytes = 0

    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self.cycle is not None and self.cycle.scope is self.scope:
            return
        # The first piece may be mostly the body of the request before, so it does not count.
        self._head_bytes = self._head_bytes + len(data) if self._unfinished is self.scope else 0
        self._unfinished = self.scope
        if self._head_bytes > MOST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The URL and headers are too long. Send large operations by POST.")
