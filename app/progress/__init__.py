"""Long work reports through events, and can be cancelled."""

from bushu.progress.events import Event, Listener
from bushu.progress.monitor import Cancelled, Monitor

__all__ = ["Cancelled", "Event", "Listener", "Monitor"]
