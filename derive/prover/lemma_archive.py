"""The file of the lemmas' recorded proofs, each under a digest of its statement. `refresh` writes it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from functools import cache
from hashlib import blake2b
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from derive.kernel import Record

ARCHIVE = Path(__file__).with_name("lemmas.zip")


def _member(statement: str) -> str:
    return f"{blake2b(statement.encode(), digest_size=8).hexdigest()}.json"


@cache
def _opened(path: Path) -> ZipFile:
    return ZipFile(BytesIO(path.read_bytes()))  # In memory, as forked workers would share one position in a file.


def recorded_proof(statement: str, path: Path = ARCHIVE) -> Any:
    """None if there is none that can be read."""
    try:
        return json.loads(_opened(path).read(_member(statement)))
    except (OSError, KeyError, ValueError, BadZipFile, zlib.error):
        return None


def write_archive(proofs: Mapping[str, Record], path: Path = ARCHIVE) -> None:
    """The same proofs give the same file, as a `ZipInfo` has a fixed date."""
    with ZipFile(path, "w") as archive:
        for statement, proof in proofs.items():
            archive.writestr(ZipInfo(_member(statement)), json.dumps(proof, separators=(",", ":")), ZIP_DEFLATED, 9)
    _opened.cache_clear()
