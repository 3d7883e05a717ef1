"""What the topics miss: the phrases that mark out complaints with no topic."""

from bushu.analysis.tally import Tally
from bushu.report.summary_facts import Phrase


def missed_phrases(tally: Tally) -> list[Phrase]:
    return []
