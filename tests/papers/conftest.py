import pytest

from derive.papers import Paper


@pytest.fixture
def paper(tmp_path):
    def write(text, name="paper.tex", **others):
        for file, content in {name: text, **others}.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Paper(tmp_path / name)

    return write


@pytest.fixture
def readings(paper):
    """Each step's reading, or else `unread: ` and the reason."""
    return lambda *args, **others: [reading for _, reading in paper(*args, **others).readings()]


@pytest.fixture
def check(paper):
    return lambda *args, **others: paper(*args, **others).check(timeout=600)


@pytest.fixture
def verdicts(check):
    return lambda *args, **others: [finding.verdict for finding in check(*args, **others)]
