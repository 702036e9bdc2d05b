"""An answer is judged once, and again whenever anything that it can reach has changed."""

import pytest

from autograder import judge
from autograder.submission import Source, Submission
from tests.built_in import BOOK
from tests.instructor.classroom import RIGHT, UNBIASED, grade_class, scores, write_answers


def test_a_resubmission_runs_only_the_answer_that_changed(folder, tmp_path, monkeypatch):
    judged, run = [], judge.run
    monkeypatch.setattr(judge, "run", lambda w, ids, **k: judged.append(ids) or run(w, ids, **k))
    for week, answers in enumerate([UNBIASED, RIGHT]):
        grade_class(write_answers(tmp_path / f"{week}/ada", answers).parent, folder)
    assert judged == [["causal_mask", "layer_norm"], ["layer_norm"]]
    assert scores(folder) == {"ada": 20}
    grade_class(None, folder, "--student", "ada")
    assert judged[2:] == [["causal_mask", "layer_norm"]]


@pytest.mark.parametrize(
    ("answer", "helper", "reached"),
    [
        ("import torch", "", set()),
        ("from exercises.tensors.softmax import softmax", "", {"softmax", "rope"}),
        ("import tools", "from rope import apply_rope", {"rope"}),
        ("importlib.import_module('ro' + 'pe')", "", {"softmax", "rope", "alibi"}),
    ],
)
def test_all_that_an_answer_may_import_is_within_its_reach(answer, helper, reached):
    texts = {"layer_norm": answer, "softmax": "import rope", "rope": "", "alibi": ""}
    answers = {id: Source(text, f"{id}.py") for id, text in texts.items()}
    work = Submission(BOOK, answers, {"tools.py": Source(helper, "tools.py")})
    assert work.within_reach("layer_norm").answers.keys() == {"layer_norm", *reached}
    assert work.within_reach("layer_norm").helpers == work.helpers
