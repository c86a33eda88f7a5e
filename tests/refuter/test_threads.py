from pathlib import Path
from threading import Thread

import flint

import derive
from derive.kernel.precision import working_precision
from derive.refuter import Values, holds
from derive.terms import parse


def test_the_evaluator_waits_for_another_threads_precision():
    before, answers = flint.ctx.prec, []
    other = Thread(target=lambda: answers.append(holds(parse("sqrt(2)*sqrt(3) == sqrt(6)"), Values({}))))
    with working_precision(77):
        other.start()
        other.join(0.2)
        assert (answers, flint.ctx.prec) == ([], 77)
    other.join()
    assert (answers, flint.ctx.prec) == ([True], before)


def test_the_precision_is_set_in_one_place():
    sources = {file.name + file.read_text(encoding="utf-8") for file in Path(derive.__file__).parent.rglob("*.py")}
    [setter] = [source for source in sources if "workprec" in source or "ctx.prec" in source]
    assert setter.startswith("precision.py")
