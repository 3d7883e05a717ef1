"""What a found topic is called."""

from collections.abc import Iterable, Iterator

import numpy as np

from bushu.analysis.discovery.choosing import Choice
from bushu.analysis.discovery.compounds import is_han
from bushu.analysis.discovery.corpus import Corpus, is_among, union
from bushu.analysis.discovery.spelling import Speller
from bushu.analysis.discovery.word_lists import Section
from bushu.lexicon.vocabulary import NOUN

# A fault is named with a thing that is in this proportion of its clauses, as in 头皮发痒.
_NAMED_PROPORTION = 0.4
# A thing goes by its commonest word if that has most of its clauses and is this many times
# commoner than the list's first,
_PREFERRED = 4
# or if the list gives a broad name and the word has this proportion of the clauses.
_DOMINANT_PROPORTION = 0.85
_TRUSTED_WORDS = 4
_THINGS: tuple[Section, ...] = ("aspects", "things", "general")
_BOTH = {"zh": "{}和{}", "ja": "{}と{}"}
_ABOUT = {"zh": "{}方面", "ja": "{}について"}


def names_for(choice: Choice, corpus: Corpus, speller: Speller) -> Iterator[str]:
    """The best first. The rest serve where it is taken, or cannot be spelt in the file's script."""
    if choice.candidate.group.section == "properties":
        template, thing = _pair_name(choice, corpus)
    elif choice.candidate.is_fault:
        template, thing = _fault_name(choice, corpus)
    else:
        template, thing = _thing_name(choice, corpus), ""
    parts = [speller.name(part) for part in template.split("{}")]
    if None not in parts:
        yield (thing and speller.word(thing)).join(map(str, parts))
    first, *others = ("".join(map(speller.word, terms)) for terms in choice.rules.words)
    if (listed := choice.candidate.group.name) and "{}" not in listed and speller.name(listed):
        yield str(speller.name(listed))
    yield first
    yield from (_BOTH[corpus.lang].format(first, other) for other in others)
    yield _ABOUT[corpus.lang].format(first)


def _thing_name(choice: Choice, corpus: Corpus) -> str:
    group, commonest = choice.candidate.group, "".join(choice.rules.words[0])
    if not group.words:
        return commonest
    is_noun = commonest.isascii() or corpus.lists.part_of_speech(commonest) == NOUN
    is_vague = len(commonest) == 1 or commonest in group.ambiguous
    is_verb = not is_noun and (group.name or len(commonest) > 2 or corpus.count(group.words[0]))
    proportion = len(corpus.clauses(commonest)) / len(choice.rules.clauses)
    # The lists' broad names are those of a customer: 网络 in a headline is no 网络信号.
    if group.name and not (corpus.is_feedback or group.restates or is_vague):
        return commonest
    # Where a word of wider meaning gives most of the rows, the name owns up to it: 音质和声音.
    if is_vague and is_noun and commonest[1:] and proportion > 0.5 and not group.name:
        return _BOTH[corpus.lang].format(group.words[0], commonest)
    if group.restates or is_vague or is_verb:
        return group.name or group.words[0]
    if group.name:
        return commonest if proportion >= _DOMINANT_PROPORTION else group.name
    is_preferred = corpus.count(commonest) > _PREFERRED * corpus.count(group.words[0])
    return commonest if is_preferred and proportion > 0.5 else group.words[0]


def _fault_name(choice: Choice, corpus: Corpus) -> tuple[str, str]:
    template, rules = choice.candidate.group.name, choice.rules
    spelt = "".join(term for terms in rules.words for term in terms)
    # A few words that have nothing of the list's name may mean something else in this file.
    terms, typical = rules.words[0], choice.candidate.group.words[:_TRUSTED_WORDS]
    is_echoed = terms[0] in typical or any(is_han(each) and each in spelt for each in template)
    if len(rules.words) < _TRUSTED_WORDS and not (is_echoed and corpus.is_feedback):
        template = ("が" if corpus.lang == "ja" else "").join(terms) if len(spelt) > 1 else template
    if "{}" not in template:
        return template, ""
    present = np.unique(corpus.word_of[is_among(corpus.clause_of, rules.clauses)]).tolist()
    things = [w for at in present if corpus.lists.groups_of(w := corpus.words[at], *_THINGS)]
    thing = _commonest(things, choice, corpus)
    synonyms = corpus.lists.group(thing, *_THINGS).words
    named, thing = union([*map(corpus.clauses, synonyms)]), thing if thing[1:] else synonyms[0]
    thing = plain if (plain := thing.removeprefix("お")) in synonyms else thing
    if thing not in template and is_among(rules.clauses, named).mean() >= _NAMED_PROPORTION:
        return template, thing
    return template.removeprefix("{}").lstrip("がの"), ""


def _pair_name(choice: Choice, corpus: Corpus) -> tuple[str, str]:
    """With the writers' own adjective, where the list's is only its synonym."""
    template, own = choice.candidate.group.name, choice.rules.clauses
    thing, said = (
        _commonest(side, choice, corpus) for side in zip(*choice.candidate.pairs, strict=True)
    )
    # The list's first word covers the others better than one of several does: 餐具, not 筷子.
    if is_among(own, corpus.clauses(thing)).mean() < 0.5:
        head = corpus.lists.group(thing, *_THINGS).words[0]
        thing = head if corpus.count(head) else thing
    if choice.candidate.group.is_question:
        return template, thing
    if corpus.lang == "zh" and template.startswith("{}"):
        return "{}" + said, thing
    if corpus.lang == "ja" and is_han(said[0]) and (said.endswith("い") or said[0] == "不"):
        return "{}が" + said, thing
    return template, thing


def _commonest(words: Iterable[str], choice: Choice, corpus: Corpus) -> str:
    def count(word: str) -> int:
        return int(is_among(corpus.clauses(word), choice.rules.clauses).sum())

    return max(sorted(set(words)), key=count, default="")
