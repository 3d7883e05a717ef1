"""Learning from a teacher, with a tiny stand-in that knows which characters are of one kind."""

import numpy as np
import pytest

import bushu
from bushu.classify.training.teachers.cache import cached_vectors

KINDS = [[chr(0x4E00 + 150 * kind + at) for at in range(150)] for kind in range(2)]


def texts_and_labels(count, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, count)
    return ["".join(rng.choice(KINDS[label], 3)) for label in labels], labels


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("teacher")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *KINDS[0], *KINDS[1]]
    (folder / "vocab.txt").write_text("\n".join(tokens), "utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    model = BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes))
    with torch.no_grad():
        model.embeddings.word_embeddings.weight[5:155, 0] += 1
        model.embeddings.word_embeddings.weight[155:, 0] -= 1
    model.save_pretrained(folder)
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    return folder


def train(texts, labels, **options):
    events = []
    classifier = bushu.train(
        texts, labels, model="linear", backbone="none", on_event=events.append, **options
    )
    return classifier, " ".join(str(event) for event in events if event.kind == "note")


@pytest.mark.slow
def test_the_student_learns_what_only_the_teacher_knew(teacher):
    few, test = texts_and_labels(30, 0), texts_and_labels(300, 1)
    student, said = train(*few, teacher=teacher, unlabelled=texts_and_labels(1500, 2)[0])
    assert train(*few)[0].evaluate(*test).accuracy < 0.85
    assert student.evaluate(*test).accuracy > 0.97
    assert "On 30 validation rows" in said


@pytest.mark.slow
def test_a_teacher_that_knows_nothing_of_the_task_is_left_out(teacher):
    texts, _ = texts_and_labels(80, 0)
    labels = np.arange(80) % 2
    texts = [text + "龙龟"[label] for text, label in zip(texts, labels, strict=True)]
    kept, said = train(texts, labels, teacher=teacher, unlabelled=texts_and_labels(50, 2)[0])
    assert "is no better" in said or "did not help" in said
    alone, _ = train(texts, labels)
    np.testing.assert_array_equal(kept.predict_proba(texts), alone.predict_proba(texts))


@pytest.mark.slow
def test_a_teacher_that_is_missing_or_brings_code_is_refused(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}'
    )
    for name in (tmp_path, tmp_path / "no" / "such" / "folder"):
        with pytest.raises(bushu.BushuError, match="Cannot use the teacher"):
            train(*texts_and_labels(20, 0), teacher=name, unlabelled=["别的"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize("error", [ImportError, ValueError])
def test_a_missing_tokeniser_package_is_named(error, teacher, monkeypatch):
    def fail(*_, **__):
        raise error("You need to install fugashi to use MecabTokenizer.")

    monkeypatch.setattr("transformers.AutoTokenizer.from_pretrained", fail)
    with pytest.raises(bushu.BushuError, match="install fugashi") as caught:
        train(*texts_and_labels(20, 0), teacher=teacher, unlabelled=["别的"])
    assert "can reach" not in str(caught.value)


def test_a_teacher_needs_unlabelled_texts():
    with pytest.raises(bushu.BushuError, match="go together"):
        train(*texts_and_labels(20, 0), teacher="any")


def test_work_resumes_after_a_kill_and_is_never_done_twice(tmp_path):
    texts, done = [f"{number:0500}" for number in range(12)], []

    def compute(batch):
        if len(done) == 6 and first_run:
            raise KeyboardInterrupt
        done.extend(batch)
        return np.array([[int(text), 1] for text in batch])

    first_run = True
    with pytest.raises(KeyboardInterrupt):
        cached_vectors(tmp_path, "a", texts, compute, print)
    first_run = False
    vectors = cached_vectors(tmp_path, "a", texts[::-1], compute, print)
    assert vectors[:, 0].tolist() == list(range(12))[::-1] and done == texts
    cached_vectors(tmp_path, "another", texts, compute, print)
    assert len(done) == 24
