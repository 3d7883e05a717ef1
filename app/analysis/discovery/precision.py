"""From a topic's words to rules that catch what is meant: 卡, but not in 内存卡."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bushu.analysis.discovery.candidates import Candidate
from bushu.analysis.discovery.corpus import NOTHING, Corpus, Indices, distinct, is_among, union
from bushu.analysis.discovery.meanings import cosines, meanings
from bushu.analysis.discovery.pairs import PROPERTY_SECTIONS, THING_SECTIONS, as_terms, together
from bushu.analysis.discovery.word_lists import DEGREES, TOPIC_SECTIONS, Section, without_degree

MOST_WORDS, MOST_EXCEPTIONS, _LONGEST_EXCEPTION = 16, 12, 10
_LEAST_PRECISION, _LEAST_PAIR_PRECISION = 0.8, 0.65
# A word or an exception that changes its topic by less than this only lengthens the row.
_LEAST_GAIN, _LEAST_LOSS = 0.005, 0.01
# The cosine from which a longer word still speaks of a short one inside it.
_RELATED = 0.6
_KANA = re.compile("[ぁ-ゖァ-ヺー]+")
_DENIED_BEFORE = re.compile("(?:不会|不怎么|不太|不是很|不算|没有|没|不|无)$")
_DENIED_AFTER = re.compile(
    # Each stops short of the ending, so that one exception serves for ない, なく and なかった.
    "(?:事|こと|等|など)?(?:[がはも](?:[な無](?=[いくしか])|ありませ)|[がはも]?(?:付|つ)[かき][なに])"
    "|[でだ]?は?(?:[な無][いくしか]|ありませ)|せず|し?て?(?:いませ|いな|おらず)|しな[いくか]|防止|にく"
)


class Rule(NamedTuple):
    """One word of a codebook. `traps` has the wrong clauses that each exception would take out."""

    terms: tuple[str, ...]
    caught: Indices
    right: Indices
    traps: dict[str, list[int]]


class Rules(NamedTuple):
    words: list[tuple[str, ...]]
    exceptions: list[str]
    clauses: Indices


class RuleMaker:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._terms: dict[tuple[str, bool], Rule] = {}

    def rules(self, candidate: Candidate) -> Rules:
        """Those that are precise enough, the commonest first."""
        corpus, is_fault = self._corpus, candidate.is_fault
        rules = [self._pair(*pair, candidate.clauses) for pair in candidate.pairs]
        for word in candidate.words:
            rule = self._word(word, {*candidate.words, *candidate.group.words}, is_fault)
            if is_fault and len(word) == 1 and not self._is_usable(rule, is_fault):
                phrases = [*(degree + word for degree in DEGREES), word + "了", word + "死"]
                rules += [self._word(phrase, (), is_fault) for phrase in phrases]
            else:
                rules.append(rule)
        usable = [rule for rule in rules if self._is_usable(rule, is_fault)]
        kept = self._most_useful(usable, candidate)
        exceptions = self._exceptions(kept, union([rule.right for rule in usable]))
        caught, excepted = (
            union([r.caught for r in kept]),
            union([*map(corpus.matches, exceptions)]),
        )
        return Rules([rule.terms for rule in kept], exceptions, caught[~is_among(caught, excepted)])

    def _word(self, word: str, synonyms: Collection[str], is_fault: bool) -> Rule:
        """A fault that is denied, as in 不卡, is wrong too."""
        corpus = self._corpus
        starts, ends = corpus.places(word)
        if not len(starts):
            return Rule((word,), NOTHING, NOTHING, {})
        firsts, lasts = corpus.token_at(starts), corpus.token_at(ends - 1)
        clauses, traps = corpus.clause_of[firsts], defaultdict(list)
        is_inside = (firsts == lasts) & (corpus.word_of[firsts] != corpus.numbers.get(word, -1))
        # An inflected form stops in the middle of its ending.
        ends_well = (corpus.ends[lasts] == ends) | bool(_KANA.fullmatch(word[-1]))
        is_right = (firsts == lasts) | ((corpus.starts[firsts] == starts) & ends_well)
        inside = np.flatnonzero(is_inside)
        hosts = [corpus.words[at] for at in corpus.word_of[firsts[inside]].tolist()]
        foreign = self._foreign(word, list(dict.fromkeys(hosts)), synonyms)
        for at, host in zip(inside.tolist(), hosts, strict=True):
            if host in foreign:
                is_right[at] = False
                # Without its ending, one exception serves for all the forms of a longer word.
                spelt = corpus.spelling(firsts[at])
                stem = re.sub("[ぁ-ゖ]+$", "", spelt)
                traps[stem if word in stem and word != stem else spelt].append(int(clauses[at]))
        # It may also begin inside another word, as 少给 does in 很少给.
        across = defaultdict(list)
        is_across = (corpus.starts[firsts] < starts) & (firsts != lasts)
        for at in np.flatnonzero(is_across).tolist():
            if corpus.spelling(firsts[at]) not in synonyms:
                across[corpus.text[corpus.starts[firsts[at]] : ends[at]]].append(int(clauses[at]))
        # Once may be a slip of the splitter.
        traps.update({phrase: own for phrase, own in across.items() if len(own) > 1})
        for at in np.flatnonzero(is_right).tolist() if is_fault else []:
            if denial := self._denial(int(starts[at]), int(ends[at])):
                is_right[at] = False
                traps[denial].append(int(clauses[at]))
        return Rule((word,), distinct(clauses), distinct(clauses[is_right]), traps)

    def _pair(self, thing: str, said: str, meant: Indices) -> Rule:
        if len(as_terms((thing, said))) == 1:
            return self._word(thing + said, (), False)
        caught = together(self._corpus, [thing, said])
        sides = self._term(thing), self._term(said, is_property=True)
        traps = {
            phrase: own[is_among(own, caught)].tolist()
            for side in sides
            for phrase, clauses in side.traps.items()
            for own in [np.array(clauses)]
        }
        is_right = is_among(caught, meant) & is_among(caught, sides[1].right)
        return Rule((thing, said), caught, caught[is_right], traps)

    def _term(self, word: str, is_property: bool = False) -> Rule:
        if (word, is_property) not in self._terms:
            sections = PROPERTY_SECTIONS if is_property else THING_SECTIONS
            groups = self._corpus.lists.groups_of(word, *sections)
            synonyms = {each for group in groups for each in group.words}
            self._terms[word, is_property] = self._word(word, synonyms, is_property)
        return self._terms[word, is_property]

    def _foreign(self, word: str, hosts: list[str], synonyms: Collection[str]) -> set[str]:
        """The longer words that are not about this one. サポート is not about ポート."""
        lists, meaning = self._corpus.lists, meanings(self._corpus.lang)
        synonyms = {*synonyms, *(w for g in lists.groups_of(word, "faults") for w in g.words)}
        hosts = [host for host in hosts if host not in synonyms and without_degree(host) != word]
        if not hosts or (len(word) > 1 and not _KANA.fullmatch(word)):
            is_thing = word in lists and not lists.groups_of(word, "faults")
            is_broad = all(group.restates for group in lists.groups_of(word, "things"))

            def is_something_else(host: str) -> bool:
                # 快递员 still speaks of 快递 at large, but 車椅子 is no 椅子, nor 运费险 a 运费.
                if is_thing and is_broad and not host.endswith(word):
                    return bool(lists.groups_of(host, "products", "filler", "names"))
                others: tuple[Section, ...] = ("things",) if is_thing else TOPIC_SECTIONS
                return bool(lists.groups_of(host, *others, "products", "filler", "names"))

            return set(filter(is_something_else, hosts))

        def is_foreign(host: str, cosine: float) -> bool:
            rest = host.removeprefix(word).removesuffix(word)
            is_compound = len(word) > 1 and 2 < len(rest) < len(host) and lists.is_known(rest)
            is_other = lists.groups_of(host, *TOPIC_SECTIONS, "filler", "verdicts", "names")
            return bool(is_other) or not (is_compound or cosine >= _RELATED)

        near = cosines(meaning.vectors(hosts), meaning.vectors([word]))[:, 0].tolist()
        return {host for host, cosine in zip(hosts, near, strict=True) if is_foreign(host, cosine)}

    def _denial(self, start: int, end: int) -> str | None:
        text = self._corpus.text
        if self._corpus.lang == "zh":
            if text[start] == "不" and text[start - 1] == text[start + 1]:  # a question: 好不好
                return text[start - 1 : end] if text[start + 1] != "是" else None
            found = _DENIED_BEFORE.search(text, max(start - 3, 0), start)
            return text[found.start() : end] if found else None
        found = _DENIED_AFTER.match(text, end)
        return text[start : found.end()] if found else None

    def _is_usable(self, rule: Rule, is_fault: bool) -> bool:
        # A word for a fault may be praise in this file, as 凉 is of a mint shampoo.
        praise = self._corpus.is_praise[rule.right].sum() if is_fault else 0
        if not len(rule.right) or 2 * praise > len(rule.right):
            return False
        excepted = union([*map(self._corpus.matches, self._exceptions([rule], rule.right))])
        right, caught = ((~is_among(own, excepted)).sum() for own in (rule.right, rule.caught))
        least = _LEAST_PAIR_PRECISION if rule.terms[1:] else _LEAST_PRECISION
        return bool(right and right >= least * caught)

    def _most_useful(self, rules: list[Rule], candidate: Candidate) -> list[Rule]:
        """A whole word comes before a piece of it that would catch more: 屏幕 before 屏."""

        def rank(rule: Rule) -> tuple[bool, int, tuple[str, ...]]:
            whole = 0 if rule.terms[1:] else len(self._corpus.tokens(rule.terms[0]))
            is_loose = candidate.is_fault and "+".join(rule.terms) in candidate.group.ambiguous
            return is_loose, -min(whole or len(rule.right), len(rule.right)), rule.terms

        kept, covered = list[Rule](), NOTHING
        least = _LEAST_GAIN * len(union([rule.right for rule in rules]))
        for rule in sorted(rules, key=rank):
            gain = (~is_among(rule.right, covered)).sum()
            # The last places are kept for words that add much.
            if gain > least * (1 if len(kept) < MOST_WORDS - 4 else 5) and len(kept) < MOST_WORDS:
                kept.append(rule)
                covered = union([covered, rule.caught])
        return kept

    def _exceptions(self, rules: list[Rule], right: Indices) -> list[str]:
        """Those that take out more wrong clauses than right ones, and enough to matter."""
        traps = defaultdict(set)
        for rule in rules:
            for phrase, clauses in rule.traps.items():
                traps[phrase].update(clauses)
        terms, chosen = [term for rule in rules for term in rule.terms], list[str]()
        for phrase in sorted(traps, key=lambda phrase: (-len(traps[phrase]), phrase)):
            if len(traps[phrase]) <= _LEAST_LOSS * len(right) or len(chosen) == MOST_EXCEPTIONS:
                break
            if (
                len(phrase) > _LONGEST_EXCEPTION
                or any(phrase in term for term in terms)
                or any(each in phrase for each in chosen)
            ):
                continue
            wrong = (~is_among(np.fromiter(traps[phrase], np.int64), right)).sum()
            lost = is_among(self._corpus.matches(phrase), right).sum()
            if wrong > max(_LEAST_LOSS * len(right), lost):
                chosen.append(phrase)
        return chosen
