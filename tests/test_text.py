"""From text to ids: normalising, segmenting, radicals, n-grams and splits."""

import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bushu
from bushu.datasets.splits import assign_folds
from bushu.datasets.text import ngrams
from bushu.datasets.text.characters import Characters
from bushu.datasets.text.encoder import TextEncoder
from bushu.datasets.text.ngrams import frequent_ngrams
from bushu.datasets.text.normalise import (
    MAX_CHARACTERS,
    chinese_folding,
    normalise,
    normalise_all,
    origins,
)
from bushu.datasets.text.radicals import bundled_table, load_table, printable
from bushu.datasets.text.segment import detect_language, split_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("等了１２０分钟，ＷｉＦｉ断了", "等了120分钟,wifi断了"),
        ("ｻｲｺｰ ｶﾞｯｶﾘ", "サイコー ガッカリ"),
        ("良い\0けど\r\n\u3000最悪 ", "良い けど 最悪"),
        ("嬉しい\ud83d", "嬉しい\ufffd"),
        ("\ufeff\u200b\u3000", ""),
    ],
)
def test_normalising(text, expected):
    assert normalise(text) == expected


@given(st.text())
def test_a_text_and_its_nfkc_form_normalise_alike(text):
    assert normalise(text) == normalise(unicodedata.normalize("NFKC", text))


@given(st.lists(st.text("好か\u3099ｶﾞ，Ａa\u0301Σ \u3000\n\0\ud83d…😀") | st.text()))
def test_a_batch_normalises_as_its_texts_do(texts):
    assert normalise_all(texts) == list(map(normalise, texts))


def test_every_character_normalises_alike_in_a_batch():
    texts = [f"か{chr(code)}a{chr(code)}" for code in range(0x10010)]
    texts += [" " * 9 + "好" * MAX_CHARACTERS, "好" * MAX_CHARACTERS, "a " * MAX_CHARACTERS]
    assert normalise_all(texts) == list(map(normalise, texts))


def test_a_text_that_nfkc_lengthens_is_still_cut():
    assert len(normalise("㍿" * MAX_CHARACTERS)) == MAX_CHARACTERS


def test_origins_point_into_the_original():
    assert origins(" ｶﾞ  ㍑a") == [(1, 3), (3, 4), *[(5, 6)] * 4, (6, 7)]


def test_both_scripts_fold_to_one():
    pairs = ["這家餐廳的服務很差，裡面不乾淨，等著", "这家餐厅的服务很差，里面不干净，等着"]
    folding = chinese_folding()
    assert folding.apply(pairs) == [pairs[1]] * 2
    assert folding.apply(["什麼", "什么"]) == ["什么"] * 2
    assert folding.apply([folding.target]) == [folding.target]


@pytest.mark.parametrize(
    ("text", "lang", "words"),
    [
        ("房间很干净 wifi", "zh", ["房间", "很", "干净", "wifi"]),
        ("良い\0けど最悪", "ja", ["良い", "けど", "最悪"]),
        ("It isn't bad!", "en", ["it", "isn't", "bad", "!"]),
    ],
)
def test_language_and_words(text, lang, words):
    assert detect_language([normalise(text)]) == lang
    assert split_words(normalise(text), lang) == words


def test_japanese_is_split_alike_from_many_threads():
    texts = [f"部屋が{number}つあって最高でした" for number in range(200)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(split_words, texts, ["ja"] * 200))
    assert ["".join(words) for words in found] == texts


def test_the_bundled_table_stops_at_radicals():
    readings = bushu.radicals("語森好想国𠮷𩸽あ")
    assert [r.parts for r in readings] == [
        "言五口", "木木木", "女子", "木目心", "囗玉", "土口", "魚艹亻", "あ",
    ]  # fmt: skip
    assert readings[0].components == "言吾五口"
    assert bushu.radicals("𩸽", splitting="fit")[0].parts == "魚艹化"


def test_chise_files_with_entities(tmp_path):
    (tmp_path / "IDS-UCS.txt").write_text(
        ";; a comment\nU+662F\t是\t⿱旦&CDP-8BF1;\nU+65E6\t旦\t⿱日一\t@apparent=⿱曰一\n"
        "U+9898\t题\t⿺是页\nU+65E5\t日\t日\n",
        encoding="utf-8",
    )
    table = load_table(tmp_path)
    assert table.split("是") == table.split("题")
    assert [printable(table.split(c, "fit")) for c in "是题日"] == ["日一◌", "旦◌页", "日"]


def test_babelstone_files_with_variants_and_cycles(tmp_path):
    lines = [
        "\ufeff# a comment",
        "U+4E04\t丄\t^㇯上一$(X)\t^⿱丨一$(G)",
        "U+4E0A\t上\t^⿻丄{12}$(G)\t^⿱⺊一$(T)",
        "U+7532\t甲\t^⿱由一$(G)",
        "U+7531\t由\t^⿱甲一$(G)",
    ]
    (tmp_path / "IDS.TXT").write_bytes("\r\n".join(lines).encode())
    table = load_table([tmp_path / "IDS.TXT"])
    assert printable(table.split("上")) == "丨一◌"
    assert table.split("甲")[1:] == "一一"


def test_a_file_that_is_no_radical_table(tmp_path):
    (tmp_path / "notes.txt").write_text("text,label\n")
    with pytest.raises(bushu.BushuError, match="no ideographic description"):
        load_table(tmp_path / "notes.txt")


def test_a_word_is_twelve_radical_ids():
    encoder = TextEncoder("ja", "word", "radicals", tuple("女子木あ"), radicals=bundled_table())
    lacking = "\U00030000"
    ids = encoder.inputs([[f"好あ{lacking}森好", "い"]], 3)["tokens"]
    assert ids.tolist() == [[[2, 3, 0, 5, 0, 0, 1, 0, 0, 4, 4, 4], [1] + [0] * 11, [0] * 12]]


def test_a_rare_character_keeps_only_its_components():
    blank = TextEncoder("zh", "character", "components", radicals=bundled_table())
    encoder = blank.with_vocabulary(["好好好妈"], min_count=3)
    assert encoder.vocabulary == ("+女", "+子", "好")
    assert encoder.encode(["好妈"])["tokens"][0, :, :3].tolist() == [[4, 2, 3], [1, 2, 0]]


def test_phrases_follow_the_words():
    encoder = TextEncoder("en", "word", "token", max_tokens=3, phrase_length=2)
    assert encoder.segment("a b c d") == ["a", "b", "c", "a b", "b c"]


def test_an_encoder_survives_json(trained, sample):
    copy = TextEncoder.from_config(json.loads(json.dumps(trained.encoder.to_config())))
    texts = [*sample.texts[:5], "這𩸽"]
    np.testing.assert_equal(copy.encode(texts), trained.encoder.encode(texts))


@given(st.lists(st.text("ab 好坏のカ,", min_size=1).map(normalise).filter(bool), min_size=1))
def test_ngrams_have_equal_ids_exactly_when_they_are_equal(texts):
    encoder = TextEncoder("zh", "character", "components").with_ngrams(frequent_ngrams(texts)[0])
    characters = Characters.of(texts)
    ids, (begin, end) = encoder.ngrams.signed_ids(characters), ngrams.spans(characters)
    joined, met = "".join(map(chr, characters.codes)), {}
    assert not ids[~characters.real].any()
    for position, kind in np.argwhere(ids):
        number, text = ids[position, kind], joined[begin[kind, position] : end[kind, position]]
        assert abs(number) >= ngrams.FIRST_ID
        owner = characters.owners[position]
        assert (number < 0) == ((abs(number), owner) in met)
        first = met.setdefault(abs(number), text.replace(" ", ""))
        assert first == text.replace(" ", "")
        met[abs(number), owner] = True


def test_each_text_has_each_of_its_ngrams_once_among_thousands():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("好坏很不是的了吃菜慢"), 300)) for _ in range(20)]
    encoder = TextEncoder("zh", "character", "components").with_ngrams(frequent_ngrams(texts)[0])
    for ids in encoder.ngrams.signed_ids_of(texts).reshape(len(texts), -1):
        known = ids[np.abs(ids) >= ngrams.FIRST_ID]
        assert known[known > 0].tolist() == list(dict.fromkeys(np.abs(known).tolist()))


def test_words_are_runs_of_one_script():
    characters = Characters.of(["good 映画でした!"])
    joined, (begin, end) = "".join(map(chr, characters.codes)), ngrams.spans(characters)
    ends = np.flatnonzero(ngrams.hashes(characters)[4] != 0xFFFFFFFF)
    assert [joined[begin[4, at] : end[4, at]] for at in ends] == ["good", "映画", "でした", "!"]
    assert joined[begin[5, ends[1]] : end[5, ends[1]]] == "good 映画"


def test_folds_are_stratified_seeded_and_share_no_text():
    texts = [f"a{n}" for n in range(80)] + [f"b{n % 20}" for n in range(60)] + ["c"] * 3
    classes = np.array([0] * 80 + [1] * 60 + [2] * 3)
    folds = assign_folds(texts, classes, 5, seed=1)
    assert np.bincount(classes[folds == 0]).tolist() == [16, 12]
    assert len(set(zip(texts, folds, strict=True))) == len(set(texts))
    assert folds[-3:].tolist() == [-1] * 3
    assert (folds == assign_folds(texts, classes, 5, seed=1)).all()
    assert (folds != assign_folds(texts, classes, 5, seed=2)).any()


def test_a_class_that_is_never_held_out_leaves_no_fold_empty():
    folds = assign_folds(list("aaabcde"), np.array([0, 0, 0, 1, 1, 1, 1]), 5, seed=0)
    assert sorted(folds) == [-1, -1, -1, 0, 1, 2, 3]
