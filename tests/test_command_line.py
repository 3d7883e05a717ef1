import csv
import importlib.metadata
import io
import json
import re
import signal
import subprocess
import sys

import openpyxl
import pytest
from conftest import command, python, sample_path
from typer.main import get_command
from typer.testing import CliRunner

import bushu
from bushu.classify.runtime.kernel_scorer import engine
from bushu.cli import app
from bushu.cli.options import parse_sizes

HEAVY = ("keras", "tensorflow", "jax", "torch", "sklearn", "scipy", "jieba", "fugashi", "opencc")


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def test_predicting_needs_no_framework_and_pipes_csv(npz_file):
    table = 'id,评论\n007,"非常满意，\n很好"\nNA,\n'
    run = command("predict", npz_file, "-", stdin=table, without=HEAVY, LC_ALL="C")
    header, first, second = rows(run.stdout)
    assert header == ["id", "评论", "prediction", "confidence", "flags"]
    assert first[:3] == ["007", "非常满意，\n很好", "positive"]
    assert second == ["NA", "", "", "0.0", "empty"]
    assert run.stderr.endswith("2 rows. Labels: positive 1. Flags: empty 1.\n")


def invoke(*arguments):
    """In this process, which is far quicker than `command`."""
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_repeated_text_columns_are_joined(npz_file, small, tmp_path):
    table = tmp_path / "a.csv"
    table.write_text(
        "a,b,label\n太差了，非常失望,酒店,negative\n非常满意，很好,酒店,positive\n", "utf-8"
    )
    columns = ["--text-column", "a", "--text-column", "b"]
    _, *found = rows(invoke("predict", npz_file, table, *columns).stdout)
    expected = small.predict([f"{row[0]}\n{row[1]}" for row in found])
    assert [float(row[4]) for row in found] == [round(each.confidence, 4) for each in expected]
    scores = json.loads(invoke("evaluate", npz_file, table, "--json", *columns).stdout)
    assert scores["accuracy"] == 1


def test_every_command_refuses_a_second_value_for_an_option_that_takes_one():
    for name, own in get_command(app).commands.items():
        for option in own.params:
            if option.opts[0] == "--text-column":
                assert option.multiple
            elif option.opts[0].startswith("--") and not (option.multiple or option.is_flag):
                run = invoke(name, option.opts[0], "1", option.opts[-1], "2")
                assert run.exit_code == 2 and f"{option.opts[0]} takes one value" in run.stderr


def test_a_size_that_is_given_twice_is_refused():
    with pytest.raises(bushu.BushuError, match="'embedding' twice"):
        parse_sizes(["embedding=8", "embedding =16"])


def test_a_report_is_refused_unless_it_is_named_as_a_page(small, tmp_path):
    (tmp_path / "b.xlsx").write_text("old")
    with pytest.raises(bushu.BushuError, match="must be one of .html, .htm"):
        small.evaluate(sample_path("zh"), report=tmp_path / "b.xlsx")
    assert (tmp_path / "b.xlsx").read_text() == "old"


def test_users_text_cannot_steer_the_terminal(npz_file, tmp_path):
    table = tmp_path / "\u202ea.csv"
    table.write_text("text,label\n很好,positive\n很差,a\x9b2J\x1b[0m\n", "utf-8")
    plain, as_json = (invoke("evaluate", npz_file, table, *more) for more in ([], ["--json"]))
    assert not set("\u202e\x9b\x1b") & set(plain.output + as_json.output)
    assert "\\u202ea.csv" in plain.stderr and "a\\u009b2J" in plain.stdout
    assert "a\x9b2J\x1b[0m" in json.loads(as_json.stdout)["labels"]


def test_version():
    version = importlib.metadata.version("bushu")
    assert command("--version").stdout == f"bushu {version} ({engine()})\n"
    assert command("--version", without=["bushu.classify.runtime._kernel"]).stdout.endswith(
        "(NumPy)\n"
    )


def test_texts_from_options_with_evidence(npz_file):
    run = command("predict", npz_file, "--text", "房间太脏了", "--text", "很好", "--explain")
    header, first, second = rows(run.stdout)
    assert header == ["text", "prediction", "confidence", "flags", "evidence"]
    assert first[1] == "negative" and first[4].startswith("for: ") and "脏" in first[4]
    assert second[0] == "很好"


def test_a_workbook_needs_no_option(npz_file, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["十二月评论"],
        [],
        ["金额", "评论"],
        [12.5, "太差了，非常失望"],
        ["=A4*2", "非常满意，很好"],
    ):
        book.active.append(row)
    book.save(tmp_path / "评论.xlsx")
    command("predict", npz_file, tmp_path / "评论.xlsx", "-o", tmp_path / "out.xlsx")
    found = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert [row[:3] for row in found[2:]] == [
        ("金额", "评论", "prediction"),
        (12.5, "太差了，非常失望", "negative"),
        ("=A4*2", "非常满意，很好", "positive"),
    ]


def test_evaluating_as_json_with_a_report(npz_file, small, tmp_path):
    arguments = ("--json", "--report", tmp_path / "r.html")
    found = json.loads(
        command("evaluate", npz_file, sample_path("zh"), *arguments, without=HEAVY).stdout
    )
    expected = small.evaluate(sample_path("zh"))
    assert [found[key] for key in ("rows", "accuracy", "macro_f1")] == [
        240,
        expected.accuracy,
        expected.macro_f1,
    ]
    assert f"{expected.accuracy:.1%}" in (tmp_path / "r.html").read_text("utf-8")


def test_radicals():
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    lines = command("radicals", "語森", **ascii_locale).stdout.splitlines()
    assert [line.split() for line in lines[1:]] == [
        ["語", "言五口", "語+言吾五口"],
        ["森", "木木木", "森+木"],
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "without", "message"),
    [
        ("train none.csv -o m.keras", (), "none.csv"),
        ("train a.csv -o m.keras --text-column body", (), "body"),
        ("train a.csv -o none/m.keras", (), "no folder none"),
        ("train a.csv -o m.h5", (), "must end in .keras"),
        ("train a.csv -o m.npz --model radical", (), "can be exported"),
        ("train a.csv -o m.keras --stars 1=a --multi-label", (), "--stars gives each text"),
        ("train a.csv -o m.keras --report a.csv", (), "also uses it"),
        ("train a.csv -o m.keras", ("tensorflow",), 'pip install ".[train]"'),
        ("predict none.npz a.csv", (), "no model file none.npz"),
        ("predict NPZ a.csv -o a.csv", (), "also uses it"),
        ("predict KERAS a.csv", HEAVY, 'pip install ".[train]"'),
        ("serve NPZ", ("fastapi",), 'pip install ".[serve]"'),
    ],
)
def test_faults_get_one_line_before_keras_starts(
    arguments, without, message, keras_file, npz_file, tmp_path
):
    table = sample_path("zh").read_bytes()
    (tmp_path / "a.csv").write_bytes(table)
    words = [{"NPZ": npz_file, "KERAS": keras_file}.get(word, word) for word in arguments.split()]
    run = command(*words, without=(*without, "keras.src"), cwd=tmp_path)
    last = run.stderr.splitlines()[-1]
    assert run.returncode == 1 and last.startswith("Error: ") and message in last
    assert "Traceback" not in run.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [table]


@pytest.mark.slow
def test_training_is_quiet_and_ctrl_c_saves_the_best_so_far(tmp_path):
    # A test run in the background starts with SIGINT ignored, which a child would inherit.
    code = "import signal as s; s.signal(2, s.default_int_handler); import bushu.__main__"
    arguments = ["train", sample_path("ja"), "-o", tmp_path / "m.keras", "--model", "word-lstm"]
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, encoding="utf-8"
    ) as run:
        lines = []
        for line in run.stderr:
            lines.append(line)
            if line.startswith("Epoch 2"):
                run.send_signal(signal.SIGINT)
    ours = ("sample-ja.csv", "Training", "Epoch", "Interrupted", "On 48 validation rows", "Saved")
    assert run.returncode == 130 and all(line.startswith(ours) for line in lines), lines
    assert bushu.load(tmp_path / "m.keras").evaluate(sample_path("ja")).accuracy > 0.8


def test_ctrl_c_waits_for_a_save():
    code = """
import signal
from bushu.core.progress.interrupts import uninterrupted
signal.signal(signal.SIGINT, signal.default_int_handler)
with uninterrupted():
    signal.raise_signal(signal.SIGINT)
    print("saved")
print("went on")
"""
    run = python(code)
    assert run.stdout == "saved\n" and "KeyboardInterrupt" in run.stderr


@pytest.mark.slow
def test_exporting_says_when_it_prunes(npz_file, tmp_path):
    limit = npz_file.stat().st_size - 10_000
    run = invoke("export", npz_file, "-o", tmp_path / "m.npz", "--max-bytes", limit)
    kept = len(bushu.load(tmp_path / "m.npz").encoder.ngrams.keys)
    assert f"it keeps {kept:,} of" in run.stderr


def test_a_least_confidence_withholds_labels_from_texts_and_files(npz_file, small, tmp_path):
    texts = ["非常满意，很好", "还行", " "]
    sure, unsure, _ = (each.confidence for each in small.predict(texts))
    least = ["--min-confidence", (sure + unsure) / 2]
    (tmp_path / "a.txt").write_text("\n".join(texts), "utf-8")
    for source in ([tmp_path / "a.txt"], [f"--text={text}" for text in texts]):
        for more, instead in [([], ""), (["--fallback", "其他", "--explain"], "其他")]:
            _, *found = rows(invoke("predict", npz_file, *source, *least, *more).stdout)
            expected = [("positive", ""), (instead, "unsure"), ("", "empty")]
            assert [(row[1], row[3]) for row in found] == expected


def test_the_threshold_that_evaluate_names_labels_as_many_rows_as_it_says(npz_file):
    said = invoke("evaluate", npz_file, sample_path("zh")).stdout
    least, covered = re.search(r"--min-confidence (\S+) holds 95%.* labels (\S+%)", said).groups()
    _, *found = rows(
        invoke("predict", npz_file, sample_path("zh"), "--min-confidence", least).stdout
    )
    assert f"{sum(bool(row[2]) for row in found) / len(found):.1%}" == covered
    assert "no threshold is shown to hold 99%" in said
