"""What long work tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from bushu.core.messages import Message


@dataclass(frozen=True)
class Event:
    """One report from a running job, as `on_event` gets it. `str(event)` is an English sentence.

    Attributes:
        kind: `note` for a finding, `epoch` after each epoch, and `interrupted` when a job keeps
            its best result so far. A stage of the work has `start`, then `progress`, then `end`.
        share: How much of the stage is done, from 0 to 1, if that is known.
        seconds_left: An upper estimate, once there is a pace to go by.

    Example:
        >>> events = []
        >>> _ = bushu.train(reviews, epochs=1, verbose=False, on_event=events.append)
        >>> [event.fields["number"] for event in events if event.kind == "epoch"]
        [1]
    """

    kind: Literal["note", "epoch", "interrupted", "start", "progress", "end"]
    message: Message
    share: float | None = None
    seconds_left: float | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """The facts in the sentence, by name."""
        return self.message.fields

    def __str__(self) -> str:
        return str(self.message)


Listener = Callable[[Event], None]
