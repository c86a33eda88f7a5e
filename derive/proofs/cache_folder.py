"""The folder that `derive check` keeps its findings in: one small JSON file an entry.

Nothing here fails. An entry that cannot be read is missing, and one that cannot be written is dropped.
"""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

FOLDER_NAME = ".derive_cache"
MAX_ENTRY_BYTES, MAX_FOLDER_BYTES = 8 * 2**20, 128 * 2**20
BLOCK_BYTES = 4096  # What the smallest file takes on disk.
_OWN_FILE = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{8}\.tmp)?")


class CacheFolder(NamedTuple):
    """An entry's name is 32 hexadecimal digits."""

    path: str

    @staticmethod
    def here() -> CacheFolder | None:
        """None if it is a link, by which a folder from elsewhere could have files written outside it."""
        with suppress(OSError):
            return None if os.path.islink(FOLDER_NAME) else CacheFolder(os.path.abspath(FOLDER_NAME))
        return None

    def read(self, name: str) -> Any:
        path = os.path.join(self.path, name)
        with suppress(OSError, ValueError, RecursionError):
            status = os.lstat(path)
            if S_ISREG(status.st_mode) and status.st_size <= MAX_ENTRY_BYTES:
                with suppress(OSError):
                    os.utime(path)  # `prune` keeps what was used last.
                with open(path, "rb") as file:
                    return json.load(file)
        return None

    def write(self, name: str, data: Any) -> None:
        """Another process sees the old entry or the new one, whole."""
        content = json.dumps(data, separators=(",", ":")).encode()
        path = os.path.join(self.path, name)
        draft = f"{path}.{os.urandom(4).hex()}.tmp"
        if len(content) <= MAX_ENTRY_BYTES:
            with suppress(OSError):
                self._create()
                with open(draft, "xb") as file:
                    file.write(content)
                os.replace(draft, path)

    def _create(self) -> None:
        if not os.path.lexists(ignore := os.path.join(self.path, ".gitignore")):
            Path(self.path).mkdir(exist_ok=True)
            Path(ignore).write_text("# Made by derive check. It is safe to delete this folder.\n*\n", encoding="utf-8")

    def prune(self, limit: int = MAX_FOLDER_BYTES) -> None:
        """Delete the entries that were used longest ago, until the rest fit."""
        files = []
        with suppress(OSError), os.scandir(self.path) as entries:
            for entry in filter(lambda entry: _OWN_FILE.fullmatch(entry.name), entries):
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    files.append((status.st_mtime_ns, status.st_size + -status.st_size % BLOCK_BYTES, entry.path))
        for _, size, path in sorted(files, reverse=True):
            if (limit := limit - max(size, BLOCK_BYTES)) < 0:
                with suppress(OSError):
                    os.unlink(path)
