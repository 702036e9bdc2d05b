import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import psutil
import pytest
from distributed import LocalCluster

from autograder import WorkbookError
from autograder.instructor.batch import jobs
from autograder.instructor.grade_class import grade_class
from autograder.instructor.receiving import Request
from autograder.worker.confinement import why_unavailable
from tests.instructor.classroom import HALF, scores, write_answers

pytestmark = pytest.mark.heavy


def test_a_job_that_kills_its_process_costs_no_other_job():
    programs = ["1", "2", "__import__('os')._exit(1)", "4", "5", "6"]
    with jobs.processes(2) as pool:
        outcomes = {
            item: each.exception() or each.result() for item, each in pool.map(eval, programs)
        }
    assert isinstance(outcomes.pop(programs[2]), BrokenExecutor)
    assert outcomes == {program: int(program) for program in "12456"}


def test_only_a_few_items_are_in_hand_at_a_time():
    items = iter(range(1000))
    next(jobs.here().map(str, items))
    assert next(items) == 2


def test_a_cluster_that_loses_a_worker_midway_grades_everyone(folder, tmp_path):
    ids = [f"s{number:02}" for number in range(16)]
    for id in ids:
        write_answers(tmp_path / "class" / id, {"causal_mask": f"{HALF['causal_mask']}# {id}\n"})
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        jobs.cluster(local.scheduler_address) as pool,
        ThreadPoolExecutor() as background,
    ):
        confined = not why_unavailable()
        run = background.submit(
            grade_class, Request(tmp_path / "class"), folder, None, pool, confined=confined
        )
        while len(done := list(folder.glob("private/workbook/results/*.json"))) < 2:
            assert not run.done(), run.result()
            time.sleep(0.01)
        psutil.Process(local.workers[0].pid).kill()
        assert len(done) < len(ids)
        run.result()
    assert scores(folder) == dict.fromkeys(ids, 10)


def test_a_malformed_scheduler_address_gets_a_remedy():
    with pytest.raises(WorkbookError, match="No Dask scheduler"), jobs.cluster("nonsense://"):
        pass
