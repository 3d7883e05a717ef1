"""The faults that the studio tells apart."""

from bushu.core.errors import BushuError


class NotFound(BushuError):
    """A project, file or row is no longer there."""


class Conflict(BushuError):
    """The action rests on something that has changed since its page was drawn."""


class StorageError(BushuError):
    """The project's file could not be read or written, and is as it was."""
