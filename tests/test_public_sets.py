"""The public sets, with made-up files on a server on localhost."""

import dataclasses
import functools
import hashlib
import http.server
import threading

import pytest

from bushu.core.errors import BushuError
from bushu.datasets import public

FILES = {
    "ChnSentiCorp_htl_all.csv": (
        'label,review\n1,"安静,干净"\n1,WiFi快\n0,ＷｉＦｉ快\n0,\n0,太吵\n'
    ).encode(),
    "waimai_10k.csv": "label,review\n1,很香\n0,凉了\n".encode(),
    "10000positive.txt": "とても 良い \n".encode(),
    "10000negative.txt": "すぐ 壊れ た\n".encode(),
    "rt-polarity.pos": b"a joy \x85 truly . \n",
    "rt-polarity.neg": b"a clich\xe9 . \n",
}


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The folder that stands in for the publishers."""
    folder = tmp_path / "served"
    folder.mkdir()
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(public, "_HOST", f"http://127.0.0.1:{server.server_port}")
        for name, real in public._SETS.items():
            checksums = {file: hashlib.sha256(FILES[file]).hexdigest() for file in real.checksums}
            made_up = dataclasses.replace(real, location="served", checksums=checksums)
            monkeypatch.setitem(public._SETS, name, made_up)
        yield folder
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "positive", "negative"),
    [
        ("ctrip", ["安静,干净", "WiFi快"], ["太吵"]),
        ("waimai", ["很香"], ["凉了"]),
        ("amazon_ja", ["とても良い"], ["すぐ壊れた"]),
        ("mr", ["a joy … truly ."], ["a cliché ."]),
    ],
)
def test_a_set_is_downloaded_and_read_without_repeats(tmp_path, name, positive, negative):
    train, test = public.load(name, tmp_path / "new folder")
    assert list(train) == list(test) == ["text", "label"]
    expected = [[text, "positive"] for text in positive] + [[text, "negative"] for text in negative]
    assert sorted(train.values.tolist() + test.values.tolist()) == sorted(expected)


def test_the_hash_of_a_text_decides_its_side(tmp_path):
    # SHA-256 modulo 10 is 1, 3 and 1 for the three texts; below 2 is a test row.
    train, test = public.load("ctrip", tmp_path)
    assert (list(train.text), list(test.text)) == (["WiFi快"], ["安静,干净", "太吵"])


def test_a_file_in_the_folder_needs_no_download(served, tmp_path):
    (served / "waimai_10k.csv").rename(tmp_path / "waimai_10k.csv")
    assert sum(map(len, public.load("waimai", tmp_path))) == 2


def test_a_failed_download_says_where_to_put_which_file(served, tmp_path):
    (served / "waimai_10k.csv").unlink()
    with pytest.raises(BushuError, match="Download http://127.*/waimai_10k.csv") as caught:
        public.load("waimai", tmp_path)
    assert f"put it at {tmp_path / 'waimai_10k.csv'}" in str(caught.value)


def test_a_changed_file_is_refused_and_never_overwritten(served, tmp_path):
    (served / "waimai_10k.csv").write_text("changed")
    with pytest.raises(BushuError, match="does not have the published checksum"):
        public.load("waimai", tmp_path)
    with pytest.raises(BushuError, match="is not the published file"):
        public.load("waimai", served)
    assert (served / "waimai_10k.csv").read_text() == "changed"


def test_an_unknown_name_lists_the_choices(tmp_path):
    with pytest.raises(BushuError, match="'ctrip', 'waimai', 'amazon_ja', 'mr'"):
        public.load("yelp", tmp_path)
