"""What a person's check of random rows says of a topic's count."""

from math import ceil, floor

from bushu.analysis.summary.results import Check
from bushu.classify.tasks.metrics import wilson_interval


def checked_count(right: int, checked: int, rows: int) -> Check:
    """How many of a topic's `rows` are right. It cannot tell how many were missed."""
    unread = max(rows - checked, 0)
    if not unread:
        count = min(right, rows)
        return Check(right, checked, count, (count, count))
    # A sample that is much of the whole tells as much as a larger one would.
    low, high = wilson_interval(right / checked, round(checked * (rows - 1) / unread))
    interval = max(floor(low * rows), right), min(ceil(high * rows), right + unread)
    return Check(right, checked, round(rows * right / checked), interval)
