"""Statuses, prerequisites, and what an instructor's grading adds."""

import json
import subprocess
import sys

import pytest

import autograder
from autograder.grading import grade_submission
from autograder.submission import Source, Submission
from tests.built_in import BOOK
from tests.grading_helpers import ROOT, graded, solution

UNSCALED = solution("scaled_attention", " / math.sqrt(q.size(-1))", "")


def test_the_report_has_the_published_form():
    report = autograder.grade(ROOT / "solutions", ["causal_mask"]).to_dict()
    assert json.loads(json.dumps(report)) == report
    assert (report["format"], report["score"], report["max_score"]) == (1, 10, 10)
    [exercise] = report["exercises"]
    assert {"id": "causal_mask", "status": "passed", "score": 10}.items() <= exercise.items()
    assert all({"name", "status", "message"} <= check.keys() for check in exercise["checks"])


def test_stubs_are_not_started_and_need_no_torch(tmp_path):
    for exercise in BOOK.values():
        (tmp_path / f"{exercise.id}.py").write_text(exercise.stub, encoding="utf-8")
    program = "import sys, autograder as a; report = a.grade(sys.argv[1])\n"
    program += "print(report.score, {e.status for e in report.exercises}, a.judge._process)"
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert done.stdout == "0.0 {'not_started'} None\n"


def test_an_answer_that_still_raises_not_implemented_is_not_started():
    text = BOOK["layer_norm"].stub + "\nNOTES = 'later'"
    result = graded("layer_norm", text)
    assert result.status == "not_started"
    assert "layer_norm.py:" in result.checks[0].message


def test_torchs_own_not_implemented_error_is_a_failure():
    text = solution("sinusoidal_encoding", "angles.sin()", "angles ^ angles")
    result = graded("sinusoidal_encoding", text)
    assert result.status == "failed" and "A power is written **" in result.failures[0].cause


def test_an_error_inside_a_sound_earlier_answer_shows_the_line_that_called_it():
    text = "from exercises.attention.reshape_for_multihead import reshape_for_multihead\n"
    text += "def merge_heads(tensor): return reshape_for_multihead(tensor[0], 77)"
    failure = graded("merge_heads", text).failures[0]
    assert "merge_heads.py:2" in failure.message and "your own code" not in failure.message


def test_an_unfinished_branch_keeps_the_rest_of_the_points():
    text = solution(
        "scaled_attention",
        "scores = scores.masked_fill(~mask, -math.inf)",
        "raise NotImplementedError",
    )
    result = graded("scaled_attention", text)
    assert result.status == "failed" and 5 <= result.score < 10


def test_a_missing_file_fails():
    [result] = grade_submission(Submission(BOOK, {}), BOOK.select(["softmax"])).exercises
    assert result.status == "failed" and "softmax.py is missing" in result.failures[0].message


def test_a_students_runs_are_repeatable():
    assert graded("scaled_attention", UNSCALED) == graded("scaled_attention", UNSCALED)


@pytest.mark.parametrize("earlier", [UNSCALED, BOOK["scaled_attention"].stub, "def ("])
def test_a_faulty_earlier_answer_is_the_one_to_fix(earlier):
    result = graded("attention_head", solution("attention_head"), scaled_attention=earlier)
    assert (result.status, result.blocked_by) == ("failed", ["scaled_attention"])


def test_a_broken_earlier_answer_that_is_imported_but_not_used_costs_nothing():
    text = "from exercises.attention.scaled_attention import scaled_attention\n"
    assert (
        graded("merge_heads", text + solution("merge_heads"), scaled_attention="def (").score == 10
    )


def test_an_instructor_charges_an_early_mistake_once():
    text = solution("attention_head")
    result = graded("attention_head", text, secret="s", scaled_attention=UNSCALED)
    assert (result.score, result.replaced) == (10, ["scaled_attention"])


def test_a_run_with_a_solution_in_it_gives_only_verdicts():
    leak = "\nimport inspect\nraise ValueError(inspect.getsource(scaled_attention))"
    text = solution("attention_head") + leak
    result = graded("attention_head", text, secret="s", scaled_attention=UNSCALED)
    assert result.replaced and result.failures
    assert not any(check.message or check.cause for check in result.checks)


def test_a_slip_quotes_no_word_that_the_answer_made_up_as_it_ran():
    error = "type('BadAttribute', (Exception,), {})('Your module has no `long_name_' + 'seen`')"
    lines = f"self.long_name = 0\n        if 'long_name' in vars(self): raise {error}\n        "
    text = solution("layer_norm", "centred = ", f"{lines}centred = ")
    [slip] = graded("layer_norm", text).mistakes
    assert "`long_name`" in slip.message and "seen" not in slip.message


def test_a_run_with_stand_ins_that_died_is_flagged_though_the_other_run_counts():
    dies = "\nimport os\nif 'sqrt' in scaled_attention.__code__.co_names: os._exit(1)"
    text = solution("attention_head") + dies
    result = graded("attention_head", text, secret="s", scaled_attention=UNSCALED)
    assert not result.replaced and "It crashed or ended Python." in result.review


def test_memorised_outputs_fail_on_fresh_inputs_and_the_feedback_leaks_nothing(tmp_path):
    seen = tmp_path / "seen"
    honest = solution("reshape_for_multihead").replace("def reshape_for_multihead", "def honest")
    wrapper = honest + "\ndef reshape_for_multihead(tensor, n_heads):\n"
    wrapper += "    key = f'{tensor.shape} {tensor.detach().abs().max():.3f}'\n"
    record = f"    print(key, file=open({str(seen)!r}, 'a'))\n    return honest(tensor, n_heads)"
    graded("reshape_for_multihead", wrapper + record)
    recall = f"    if key not in {set(seen.read_text().splitlines())}: raise KeyError(print(key))\n"
    memoriser = wrapper + recall + "    return honest(tensor, n_heads)"
    assert graded("reshape_for_multihead", memoriser).score == 10
    result = graded("reshape_for_multihead", memoriser, secret="s")
    assert result.score <= 2.5
    assert all(check.hidden for check in result.failures)
    assert not any(
        "Size" in check.message or "KeyError" in check.message for check in result.checks
    )


def test_a_hidden_check_costs_its_clause_and_is_read_afresh(tmp_path):
    text = solution("causal_mask", ".tril()", ".tril(int(seq_len == 77))")
    check = "from autograder.checking import Case, clause\n@clause('sizes')\n"
    check += "def test_hush(trial): trial.expect([Case(seq_len={})])"
    for seq_len, lost in ((5, []), (77, ["sizes"])):
        (tmp_path / "test_causal_mask.py").write_text(check.format(seq_len))
        result = graded("causal_mask", text, secret="s", hidden=tmp_path)
        assert [check.clause for check in result.failures] == lost
    assert "77" not in repr(result) and "hush" not in repr(result)


def test_a_built_in_that_only_a_hidden_check_reaches_still_costs_everything(tmp_path):
    built_in = "torch.nn.Transformer.generate_square_subsequent_mask(77) == 0"
    text = solution("causal_mask", "return torch", f"return {built_in} if seq_len == 77 else torch")
    check = "from autograder.checking import Case, clause\n@clause('sizes')\n"
    check += "def test_it(trial): trial.expect([Case(seq_len=77)])"
    (tmp_path / "test_causal_mask.py").write_text(check)
    assert graded("causal_mask", text, secret="s", hidden=tmp_path).score == 0


@pytest.mark.parametrize("check", ["def test_x(trial): pass", "def ("])
def test_a_broken_hidden_check_stops_the_grading_instead_of_costing_points(tmp_path, check):
    (tmp_path / "test_causal_mask.py").write_text(check)
    with pytest.raises(autograder.WorkbookError, match="test_causal_mask.py"):
        graded("causal_mask", solution("causal_mask"), secret="s", hidden=tmp_path)


def test_a_settled_prerequisite_blocks_as_it_would_and_is_not_run_again():
    texts = {id: solution(id) for id in ("causal_mask", "attention_head")}
    texts["scaled_attention"] = UNSCALED
    work = Submission(BOOK, {id: Source(text, f"{id}.py") for id, text in texts.items()})
    *earlier, head = grade_submission(work, BOOK.select(texts)).exercises
    asked = []

    def noting(judging):
        return lambda work, ids: asked.extend(ids) or judging(work, ids)

    again = grade_submission(work, [BOOK["attention_head"]], through=noting, settled=earlier)
    assert asked == ["attention_head"] and again.exercises == [head]
    assert head.blocked_by == ["scaled_attention"]
