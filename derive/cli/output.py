"""Standard output, output files and exit codes."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from derive.terms import InputError

PROVED, REFUTED, BAD_INPUT, OPEN = range(4)
_CODES = {
    **dict.fromkeys(("proved", "held"), PROVED),
    **dict.fromkeys(("refuted", "suspect", "vacuous", "violated"), REFUTED),
}
_GRAVITY = (PROVED, OPEN, REFUTED, BAD_INPUT)


class CommandOutput(NamedTuple):
    """What is printed for one claim, theorem or step."""

    text: str
    code: int
    verdict: str


def exit_code(verdict: str) -> int:
    return _CODES.get(verdict, OPEN)


def worst(codes: Iterable[int]) -> int:
    return max(codes, key=_GRAVITY.index, default=PROVED)


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def emit(text: str) -> None:
    sys.stdout.write(text + "\n")
    sys.stdout.flush()


def emit_json(line: Mapping[str, Any]) -> None:
    emit(json.dumps(line))


def show(answers: Iterable[CommandOutput], as_json: bool) -> int:
    """Print each answer as it comes, then a tally, and give the exit code."""
    code, tally = PROVED, Counter[str]()
    for answer in answers:
        emit(answer.text)
        code = worst((code, answer.code))
        tally[answer.verdict] += 1
    if not tally:
        raise InputError("found nothing to check")
    if tally.total() > 1 and not as_json:
        emit(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    return code


def write_whole(path: Path | str, content: str | bytes) -> None:
    """Replace the file only once all of its new content is on disk."""
    data = content.encode() if isinstance(content, str) else content
    if Path(path).exists() and not Path(path).is_file():
        Path(path).write_bytes(data)  # A device or a pipe must be written to, not replaced.
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
