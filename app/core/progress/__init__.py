"""Long work reports through events, and can be cancelled."""

from bushu.core.progress.events import Event, Listener
from bushu.core.progress.monitor import Cancelled, Monitor

__all__ = ["Cancelled", "Event", "Listener", "Monitor"]
