"""Records with their clauses and topics: what every count, filter and output row is read from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bushu.analysis.clauses.table import NEGATIVE, NEUTRAL, POLARITIES, Clauses
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.mentions.codes import BY_PERSON, Codes, codes_of
from bushu.analysis.mentions.matching import BY_MODEL, Mentions, find_mentions, words_of
from bushu.analysis.records.record import EMPTY, Categorical, Records
from bushu.classify.results import Flag

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Correction:
    """What a person says of one record, against the models and the rules.

    Attributes:
        sentiment: It is given to the text, and to each of its clauses that is not neutral.
        topics: A polarity for each topic that the text has, and `None` for one that it has not.
            A name that the codebook lacks is passed over.
        is_counted: The row is counted, though it was left out.
    """

    sentiment: str | None = None
    topics: Mapping[str, str | None] = field(default_factory=dict)
    is_counted: bool = False


class Evidence(NamedTuple):
    """Why a record has a topic: `text[start:end]`, and the word that caught it, if one did."""

    topic: str
    start: int
    end: int
    word: str | None
    origin: Literal["rule", "model", "person"]


@dataclass(frozen=True, eq=False)
class CodedTexts:
    """All else is worked out when asked for, so `replace` with other corrections is quick.

    Attributes:
        taught: For each taught topic of the codebook, the records that have it.
        corrections: By the index of the record.
        question: Only the answers to this question are counted.
    """

    records: Records
    clauses: Clauses
    codebook: Codebook
    mentions: Mentions
    taught: Mapping[str, Mask] = field(default_factory=dict)
    corrections: Mapping[int, Correction] = field(default_factory=dict)
    question: str | None = None

    @classmethod
    def of(
        cls,
        records: Records,
        clauses: Clauses,
        codebook: Codebook,
        taught: Mapping[str, Mask] | None = None,
    ) -> "CodedTexts":
        mentions = find_mentions(records, clauses, codebook)
        return cls(records, clauses, codebook, mentions, taught or {})

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def left_out(self) -> Categorical:
        """Why each record is left out. It is blank for one that is counted."""
        values, codes = self.records.left_out
        codes = codes.copy()
        codes[[at for at, each in self.corrections.items() if each.is_counted]] = len(values)
        is_counted = np.array([not value for value in (*values, "")])[codes]
        # A text of nothing but a link or a mention is empty too.
        codes[is_counted & (self.clauses.text_flags & Flag.EMPTY.value > 0)] = len(values) + 1
        return Categorical([*values, "", EMPTY], codes)

    @cached_property
    def is_counted(self) -> Mask:
        if self.question is None:
            return self.left_out.equals("")
        owners, _, questions = self.records.answers
        return self.left_out.equals("") & self.having(owners[questions.equals(self.question)])

    @cached_property
    def is_clause_counted(self) -> Mask:
        counted = self.is_counted[self.clauses.record]
        if self.question is None or not counted.any():
            return counted
        owners, starts, questions = self.records.answers
        places = self.clauses.record.astype(np.int64) << 32 | self.clauses.start
        answers = np.searchsorted(owners << 32 | starts, places, "right") - 1
        is_own = owners[answers] == self.clauses.record
        return counted & is_own & questions.equals(self.question)[answers]

    @cached_property
    def judged(self) -> Clauses:
        """The clauses, with each sentiment that a person corrected."""
        said = {at: each.sentiment for at, each in self.corrections.items() if each.sentiment}
        if not said:
            return self.clauses
        clauses, is_said = self.clauses, self.having(list(said))
        texts = clauses.text_polarity.copy()
        texts[list(said)] = list(map(POLARITIES.index, said.values()))
        follows = is_said[clauses.record] & (clauses.polarity != NEUTRAL)
        return replace(
            clauses,
            text_polarity=texts,
            text_confidence=np.where(is_said, np.float32(1), clauses.text_confidence),
            text_flags=clauses.text_flags & ~(np.uint8(Flag.UNSURE.value) * is_said),
            polarity=np.where(follows, texts[clauses.record], clauses.polarity),
        )

    @cached_property
    def counted_mentions(self) -> Mentions:
        """Less those of a topic that a person took off the record."""
        mentions = self.mentions.take(self.is_clause_counted[self.mentions.clause])
        return mentions.take(~np.isin(self.pairs_of(mentions), self._by_person[1]))

    @cached_property
    def own_codes(self) -> Codes:
        """What each topic's own rule gives, before parents gain their children's texts."""
        is_complaint = self._complaints_among(self.is_clause_counted)
        parts = [codes_of(self.judged, self.counted_mentions, self.codebook, is_complaint)]
        for name, has_topic in self.taught.items():
            found = np.flatnonzero(has_topic & self.is_counted)
            polarity = np.where(is_complaint, np.uint8(NEGATIVE), self.judged.text_polarity)
            topics = np.full(len(found), self.codebook.places[name])
            parts.append(Codes(found, topics, polarity[found]))
        return self._corrected(Codes.joined(*parts) if self.taught else parts[0])

    @cached_property
    def codes(self) -> Codes:
        return self._corrected(self.own_codes.with_parents(self.codebook))

    @cached_property
    def is_complaint(self) -> Mask:
        """A text that is negative, or has a clause that is negative and not unsure."""
        given, _ = self._by_person
        if not given.record.size:
            return self._complaints_among(self.is_clause_counted)
        # The polarity that a person gave a topic holds for the clauses of that topic.
        is_open, mentions = self.is_clause_counted.copy(), self.counted_mentions
        is_open[mentions.clause[np.isin(self.pairs_of(mentions), given.pairs)]] = False
        return self._complaints_among(is_open) | self.having(
            self.codes.record[self.codes.is_complaint]
        )

    @cached_property
    def is_unexplained(self) -> Mask:
        """A complaint that is of no topic."""
        return self.is_complaint & ~self.having(self.codes.record[self.codes.is_complaint])

    @cached_property
    def is_uncoded(self) -> Mask:
        return self.is_counted & ~self.having(self.codes.record)

    @cached_property
    def is_request(self) -> Mask:
        return self.having(self.clauses.record[self.clauses.is_request & self.is_clause_counted])

    @cached_property
    def is_unfamiliar(self) -> Mask:
        """Counted, though it may be in another language."""
        return self.is_counted & (self.clauses.text_flags & Flag.UNFAMILIAR.value > 0)

    @cached_property
    def is_corrected(self) -> Mask:
        return self.is_counted & self.having(list(self.corrections))

    @cached_property
    def is_clause_unexplained(self) -> Mask:
        """A negative clause of a complaint, with no topic."""
        found = self.is_clause_counted & (self.judged.polarity == NEGATIVE)
        found[self.counted_mentions.clause] = False
        return found & self.is_complaint[self.clauses.record]

    def take(self, chosen: Sequence[int]) -> "CodedTexts":
        """A few of the records, by their indices in order."""
        spans = [self.clauses.of_record(at) for at in chosen]
        own = np.array([clause for span in spans for clause in span], np.int64)
        columns = self.clauses.arrays(list(chosen), own)
        columns["folded"] = [self.clauses.folded[at] for at in own.tolist()]
        columns["record"] = np.repeat(np.arange(len(spans), dtype="i4"), list(map(len, spans)))
        mentions = self.mentions.take(np.isin(self.mentions.clause, own))
        return replace(
            self,
            records=Records([self.records.items[at] for at in chosen], self.records.by),
            clauses=Clauses(**columns),
            mentions=mentions._replace(clause=np.searchsorted(own, mentions.clause)),
            taught={name: mask[list(chosen)] for name, mask in self.taught.items()},
            corrections={
                n: self.corrections[at] for n, at in enumerate(chosen) if at in self.corrections
            },
        )

    def having(self, records: NDArray | list[int]) -> Mask:
        """A mask over the records, from their indices."""
        mask = np.zeros(len(self), bool)
        mask[records] = True
        return mask

    def pairs_of(self, mentions: Mentions) -> NDArray[np.int64]:
        """As `Codes.pairs`."""
        return self.clauses.record[mentions.clause].astype(np.int64) << 16 | mentions.topic

    def evidence(self, record: int) -> list[Evidence]:
        """For the topics' own rules: a parent's evidence is that of its children."""
        clauses, mentions, found = self.clauses, self.counted_mentions, []
        own = clauses.of_record(record)
        for clause, topic, word in zip(
            *mentions.take(np.arange(*np.searchsorted(mentions.clause, [own.start, own.stop]))),
            strict=True,
        ):
            name, kind = self.codebook.topics[topic][:2]
            spelt = None if word == BY_MODEL else words_of(self.codebook, topic)[word]
            span = int(clauses.start[clause]), int(clauses.end[clause])
            found.append(Evidence(name, *span, spelt, "model" if kind == "built_in" else "rule"))
        codes, whole = self.own_codes, (0, len(self.records.texts[record]))
        for at in range(*np.searchsorted(codes.record, [record, record + 1])):
            name = self.codebook.topics[codes.topic[at]].name
            if codes.bits[at] & BY_PERSON:
                found.append(Evidence(name, *whole, None, "person"))
            elif name in self.taught:
                found.append(Evidence(name, *whole, None, "model"))
        return found

    def _complaints_among(self, chosen: Mask) -> Mask:
        clauses = self.judged
        is_negative = chosen & (clauses.polarity == NEGATIVE)
        is_negative_text = self.is_counted & (clauses.text_polarity == NEGATIVE)
        if self.question is not None:
            # Of several answers, only one with a negative clause is what made the text negative.
            is_alone = np.bincount(self.records.answers[0], minlength=len(self)) == 1
            is_negative_text &= is_alone | self.having(clauses.record[is_negative])
        return is_negative_text | self.having(clauses.record[is_negative & ~clauses.is_unsure])

    @cached_property
    def _by_person(self) -> tuple[Codes, NDArray[np.int64]]:
        """The topics that a person gave, and the pairs of those taken away."""
        places = self.codebook.places
        said = [
            (at, places[name], -1 if polarity is None else POLARITIES.index(polarity))
            for at, correction in self.corrections.items()
            for name, polarity in correction.topics.items()
            if name in places and self.is_counted[at]
        ]
        record, topic, polarity = np.array(sorted(said), np.int64).reshape(-1, 3).T
        codes = Codes(record, topic, (polarity % 4 | BY_PERSON).astype(np.uint8))
        return codes.take(polarity >= 0), codes.pairs[polarity < 0]

    def _corrected(self, codes: Codes) -> Codes:
        given, removed = self._by_person
        if not given.record.size and not removed.size:
            return codes
        codes = codes.take(~np.isin(codes.pairs, removed))
        # Whether it is a request stays as it was.
        bits = np.where(np.isin(codes.pairs, given.pairs), codes.bits >> 2 << 2, codes.bits)
        return Codes.joined(codes._replace(bits=bits), given)
