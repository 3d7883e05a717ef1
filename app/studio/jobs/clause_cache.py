"""One file's clauses in the project, so that the models run on it only once."""

import io
import json
from collections.abc import Sequence
from dataclasses import fields
from hashlib import blake2b
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.records.record import EMPTY, Record
from bushu.studio.jobs.rows import build_key


def clauses_key(records: Sequence[Record]) -> str:
    """All that their clauses rest on, which their groups and dates are not."""
    digest = blake2b(digest_size=16)
    for each in records:
        digest.update(f"{each.lang, each.left_out == EMPTY, each.answers}{each.text}".encode())
    return f"{build_key()} {digest.hexdigest()}"


def pack_clauses(clauses: Clauses) -> bytes:
    columns = {field.name: getattr(clauses, field.name) for field in fields(Clauses)}
    folded = json.dumps(columns.pop("folded"), ensure_ascii=False).encode()
    np.savez_compressed(file := io.BytesIO(), folded=np.frombuffer(folded, np.uint8), **columns)
    return file.getvalue()


def unpack_clauses(content: bytes | None) -> Clauses | None:
    """`None` if there is no cache, or a damaged one."""
    try:
        with np.load(io.BytesIO(content or b""), allow_pickle=False) as arrays:
            columns: dict[str, Any] = {field.name: arrays[field.name] for field in fields(Clauses)}
        return Clauses(**columns | {"folded": json.loads(columns["folded"].tobytes())})
    except (ValueError, KeyError, EOFError, OSError, BadZipFile, ZlibError):
        return None
