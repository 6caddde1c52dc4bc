class EventReader:
    """Parses server-sent events from chunks that may split anywhere, even inside a character or a CRLF."""

    def __init__(self) -> None:
        self._unfinished_line: list[bytes] = []
        self._data: list[bytes] = []
        self._ended_in_cr = False

    def feed(self, chunk: bytes) -> list[str]:
        """Returns the data of each event that the chunk completes."""
        if not chunk:
            return []
        if self._ended_in_cr:
            chunk = chunk.removeprefix(b"\n")
        self._ended_in_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0] = b"".join([*self._unfinished_line, lines[0]])
            self._unfinished_line.clear()
        self._unfinished_line.append(rest)

        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(line[5:].removeprefix(b" "))
            elif not line and self._data:
                events.append(b"\n".join(self._data).decode(errors="replace"))
                self._data.clear()
        return events
