"""What `ScriptedModel` and `StandIn` share: the script, the checks and the cache."""

import traceback
from collections import deque
from collections.abc import Callable

from chat.engine.core.model import Usage
from chat.testing.cache import PromptCache
from chat.testing.content import Json
from chat.testing.playback import Playback
from chat.testing.prompt import Prompt
from chat.testing.rejection import Rejected
from chat.testing.signals import Signal
from chat.testing.turns import Piece, Turn

Answer = Turn | Piece
Script = Answer | Callable[[Prompt], Answer]


class Scripted:
    _function: Callable[[Prompt], Answer] | None

    def __init__(self, *script: Script, prose_as_thinking: bool = False) -> None:
        self.prose_as_thinking = prose_as_thinking  # Text ahead of a call arrives as empty thinking.
        self._begin(script)

    def add(self, *script: Script) -> None:
        """Queues turns; a lone piece is a turn too. A function answers whenever the queue is empty."""
        for item in script:
            if callable(item):
                self._function = item
            else:
                self._turns.append(_as_turn(item))

    @property
    def unplayed(self) -> int:
        return len(self._turns)

    @property
    def usage(self) -> Usage:
        """All the tokens that have been reported, in broken replies too."""
        return sum((playback.reported for playback in self._played), Usage())

    def _begin(self, script: tuple[Script, ...]) -> None:
        self.rejections: list[str] = []  # Why requests were refused. Scripted failures are not among them.
        self.hung_up = Signal()  # Set when a client leaves in the middle of a reply.
        self._turns: deque[Turn] = deque()
        self._played: list[Playback] = []
        self._function = None
        self._cache = PromptCache()
        self.add(*script)

    def _answer(self, body: Json, prompt: Prompt) -> Playback:
        turn = self._next_turn(prompt)
        playback = Playback(turn, body, self._cache.use(body), prose_as_thinking=self.prose_as_thinking)
        self._played.append(playback)
        return playback

    def _next_turn(self, prompt: Prompt) -> Turn:
        if self._turns:
            return self._turns.popleft()
        if self._function is None:
            raise Rejected(f"The script has no turn left to answer {prompt.messages[-1]!r:.300}")
        try:
            return _as_turn(self._function(prompt))
        except Exception as error:
            # Raised in a server's thread or in a worker, it would never reach the test.
            raise Rejected(f"The script raised {error!r}\n{traceback.format_exc()}") from error


def _as_turn(answer: Answer) -> Turn:
    return answer if isinstance(answer, Turn) else Turn(answer)
