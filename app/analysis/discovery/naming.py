"""What a found topic is called."""

from collections.abc import Iterator

from bushu.analysis.discovery.choosing import Choice
from bushu.analysis.discovery.corpus import Corpus, is_among
from bushu.analysis.discovery.spelling import Speller

# A fault is named with a thing that is in this proportion of its clauses, as in 头皮发痒.
_NAMED_PROPORTION = 0.35
_COMMON_ENOUGH = 4
_BOTH = {"zh": "{}和{}", "ja": "{}と{}"}
_ABOUT = {"zh": "{}方面", "ja": "{}について"}


def names_for(choice: Choice, corpus: Corpus, speller: Speller) -> Iterator[str]:
    """The best first. The others serve where it is taken, or cannot be spelt in the file's script."""
    template = choice.candidate.group.name or _leading_word(choice, corpus)
    parts = [speller.name(part) for part in template.split("{}")]
    if None not in parts:
        thing = speller.word(_thing(choice, corpus)) if parts[1:] else ""
        yield thing.join(map(str, parts))
    first, *others = ("".join(map(speller.word, terms)) for terms in choice.rules.words)
    yield first
    yield from (_BOTH[corpus.lang].format(first, other) for other in others)
    yield _ABOUT[corpus.lang].format(first)


def _leading_word(choice: Choice, corpus: Corpus) -> str:
    """The list's first word, unless the writers much prefer another."""
    group, commonest = choice.candidate.group, "".join(choice.rules.words[0])
    if not group.words:
        return commonest
    is_vague = commonest in group.ambiguous or (
        len(commonest) == 1 and corpus.count(group.words[0])
    )
    is_common = _COMMON_ENOUGH * corpus.count(group.words[0]) >= corpus.count(commonest)
    return group.words[0] if is_vague or is_common else commonest


def _thing(choice: Choice, corpus: Corpus) -> str:
    candidate, clauses = choice.candidate, choice.rules.clauses
    if candidate.group.section == "properties":
        things, least = [thing for thing, _ in candidate.pairs], 0.0
    else:
        things = [
            word for word in corpus.words if corpus.lists.groups_of(word, "aspects", "things")
        ]
        least = _NAMED_PROPORTION * len(clauses)
    counts = {thing: is_among(corpus.clauses(thing), clauses).sum() for thing in sorted(things)}
    best = max(counts, key=counts.__getitem__, default="")
    return best if counts.get(best, 0) >= least else ""
