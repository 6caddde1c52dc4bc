"""Refuses a request that is too large as it arrives. Daphne shows Django nothing until it has it all."""

from journey.server.reactor import reactor  # isort: skip

from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings

MEGABYTE = 1024 * 1024
LARGEST_UPLOAD = 5 * 10 * MEGABYTE  # Five files, on top of the form that carries them.
# A browser reads no response until it has sent its body, so the rest is taken and dropped, for this long.
LINGER_SECONDS = 10


class LimitedRequest(WebRequest):  # type: ignore[misc]
    _limit = 0
    _received = 0
    _is_refused = False
    _has_begun_reply = False

    def __init__(self, *arguments: Any) -> None:
        # Twisted would parse each form and upload in memory, on the event loop, and nothing uses the result.
        super().__init__(*arguments, parsePOSTFormSubmission=False)

    def gotLength(self, length: int | None) -> None:
        """Sets the size limit, and refuses a declared length above it. A chunked body's length is None."""
        if length != 0:
            is_multipart = (self.getHeader(b"content-type") or b"").lower().startswith(b"multipart/form-data")
            self._limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE + (LARGEST_UPLOAD if is_multipart else 0)
        if length and length > self._limit:
            self.requestHeaders.removeHeader(b"expect")  # Twisted would send "100 Continue".
            self._refuse()
        else:
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        if self._is_refused:
            return
        self._received += len(data)
        if self._received > self._limit:
            self.content.truncate(0)
            self._refuse()
        else:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if self._is_refused:
            self.loseConnection()
        else:
            super().requestReceived(*request_line)

    def handle_reply(self, message: dict[str, Any]) -> None:
        self._has_begun_reply = True
        super().handle_reply(message)

    def handle_exception(self, exception: BaseException) -> None:
        """Aborts the connection if the response has begun, and otherwise lets Daphne send its error page.

        Daphne would begin a second response, and fail in a way that stops it cleaning up finished requests.
        """
        if self._has_begun_reply:
            self.transport.abortConnection()
        else:
            super().handle_exception(exception)

    def _refuse(self) -> None:
        from chat.web.views.refusals import too_large  # It needs Django set up, which the server does not.
        from journey.server.middleware import POLICY

        self._is_refused = True
        response = too_large(self._limit, for_htmx=self.getHeader(b"hx-request") == b"true")
        response["Content-Security-Policy"] = POLICY
        response["Content-Length"] = len(response.content)
        response["Connection"] = "close"
        self.transport.write(b"HTTP/1.1 413 Content Too Large\r\n" + response.serialize())
        reactor.callLater(LINGER_SECONDS, self.transport.abortConnection)


class LimitedHTTPFactory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: Any) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = LimitedRequest
        return protocol
