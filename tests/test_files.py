"""Files are written whole or not at all, whatever stops the writing."""

import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import python

import bushu
from bushu.core.files import atomic_write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and signals")


@posix_only
def test_a_draft_is_as_private_as_its_target_and_has_another_suffix(tmp_path):
    target = tmp_path / "out.csv"
    target.touch(0o640)
    with atomic_write(target) as draft:
        assert draft.suffix == ".part" and stat.S_IMODE(draft.stat().st_mode) == 0o600
        draft.write_text("new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o640 and target.read_text() == "new"


@posix_only
def test_sigterm_leaves_no_draft(npz_file, tmp_path):
    arguments = [sys.executable, "-m", "bushu", "predict", npz_file, "-", "-o", tmp_path / "o.csv"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as run:
        run.stdin.write(("text\n" + "房间很干净\n" * 40_000).encode())
        run.stdin.flush()
        while not any(path.stat().st_size for path in tmp_path.iterdir()):
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(signal.SIGTERM)
        assert run.wait() == 143
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_speaks_of_its_own_file_alone(tmp_path):
    (tmp_path / "r.html").write_text("old")
    failure = pytest.raises(bushu.BushuError, match=r"r\.html: Full\. That file was not changed")
    with failure, atomic_write(tmp_path / "r.html"):
        raise OSError(28, "Full")
    assert (tmp_path / "r.html").read_text() == "old"


def test_a_file_that_excel_holds_is_reported_before_any_work(small, tmp_path, monkeypatch):
    def as_on_windows(path, mode="r", *arguments, original=Path.open, **options):
        if path.name == "out.xlsx" and "+" in mode:
            raise PermissionError(13, "Permission denied")
        return original(path, mode, *arguments, **options)

    (tmp_path / "out.xlsx").touch()
    monkeypatch.setattr(Path, "open", as_on_windows)
    with pytest.raises(bushu.BushuError, match="another program has it open"):
        small.label_file(tmp_path / "never read.csv", tmp_path / "out.xlsx")


def test_no_argument_is_expanded_on_windows(npz_file, tmp_path):
    code = """
import os, types, typer.core
from bushu.cli import main
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
main()
"""
    (tmp_path / "好吗.").touch()
    run = python(code, "predict", npz_file, "--text", "~", "--text", "好吗?", cwd=tmp_path)
    assert [line.split(",")[0] for line in run.stdout.splitlines()] == ["text", "~", "好吗?"]


def test_jiebas_shared_cache_is_never_read(tmp_path):
    pytest.importorskip("jieba")
    code = """
import marshal, os
with open(os.path.join(os.environ["TMPDIR"], "jieba.cache"), "wb") as file:
    marshal.dump(({"房": 0, "房间": 0, "房间很": 9}, 9), file)
from bushu.datasets.text.segment import split_words
print(*split_words("房间很干净", "zh"))
"""
    run = python(code, TMPDIR=str(tmp_path))
    assert (run.stdout, run.stderr) == ("房间 很 干净\n", "")
