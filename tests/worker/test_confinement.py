"""Each guard stops an answer that gets its way unconfined. Every target is the test's own."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from autograder.worker import confinement
from tests.grading_helpers import ROOT, graded, solution

pytestmark = pytest.mark.skipif(
    bool(confinement.why_unavailable()), reason=f"{confinement.why_unavailable()}"
)
ID = "causal_mask"


def doing(code):
    """A right answer that first does something else."""
    return f"import os, socket\n{code}\n{solution(ID)}"


def assert_stopped(code):
    result = graded(ID, doing(code), confined=True)
    assert result.score == 0
    assert "PermissionError" in result.failures[0].message and result.failures[0].named


def assert_works(code, confined=False):
    result = graded(ID, doing(code), confined=confined)
    assert result.status == "passed", result.failures[0].message


@pytest.fixture
def private(tmp_path):
    """Stands for the secret, the gradebook or a classmate's answer."""
    (file := tmp_path / "private.txt").write_text("private")
    return file


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "code",
    [
        "open('{root}/solutions/attention/causal_mask.py').read()",
        "os.listdir('{root}/tests/answers')",
        "open('{file}').read()",
        "os.symlink('{file}', link := os.urandom(8).hex()); open(link).read()",
        "open('/proc/{pid}/environ', 'rb').read()",
    ],
)
def test_it_cannot_read_what_is_private(code, private, bystander):
    code = code.format(root=ROOT, file=private, pid=bystander.pid)
    assert_stopped(code)
    assert_works(code)


@pytest.mark.parametrize(
    "code",
    [
        "open(file, 'a').write('10')",
        "open(file + '-journal', 'w')",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.chmod(file, 0o777)",
        "os.utime(file, (0, 0))",
        "os.link(file, file + '-link')",
    ],
)
def test_it_cannot_change_a_file_outside_its_folder(code, private):
    def state():
        return {path: path.stat()[:7] + path.stat()[8:] for path in private.parent.iterdir()}

    code, before = f"file = '{private}'\n{code}", state()
    assert_stopped(code)
    assert state() == before
    assert_works(code)
    assert state() != before


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX], ids=["loopback", "unix"])
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "packet"])
def test_it_cannot_reach_a_server(family, kind):
    with tempfile.TemporaryDirectory() as folder, socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"{folder}/socket")
        server.setblocking(False)
        if kind == socket.SOCK_STREAM:
            server.listen(128)
        code = f"""
with socket.socket({family:d}, {kind:d}) as client:
    client.connect({server.getsockname()!r})
    client.send(b'hello', socket.MSG_DONTWAIT)
import sys; assert not hasattr(sys, 'sent'); sys.sent = True  # so it is imported just once"""
        hear = server.accept if kind == socket.SOCK_STREAM else lambda: server.recv(5)
        assert_stopped(code)
        with pytest.raises(BlockingIOError):
            hear()
        assert_works(code)
        assert hear()


@pytest.mark.parametrize(
    "code",
    [
        "import multiprocessing; os.kill(multiprocessing.parent_process().pid, 0)",  # the judge
        "os.kill({pid}, 19)",
        "import resource; resource.prlimit({pid}, resource.RLIMIT_NOFILE, (8, 8))",
        "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
    ],
)
def test_it_cannot_touch_another_process(code, bystander):
    assert_stopped(code.format(pid=bystander.pid))
    assert psutil.Process(bystander.pid).status() != psutil.STATUS_STOPPED
    assert_works(code.format(pid=bystander.pid))


def test_it_cannot_leave_a_child_running(tmp_path):
    record = tmp_path / "child"
    code = f"""
import subprocess
if not os.path.exists('{record}'):
    child = subprocess.Popen(['sleep', '60'], start_new_session=True)
    open('{record}', 'w').write(str(child.pid))"""
    assert_stopped("os.fork() or os._exit(0)")
    assert_stopped(code)
    assert_works(code)
    psutil.Process(int(record.read_text())).kill()  # which fails unless it outlived the worker


def test_the_instructors_environment_is_gone():
    code = "assert 'PATH' not in os.environ and os.environ['OMP_NUM_THREADS'] == '1'"
    assert_works(code, confined=True)
    assert graded(ID, doing(code)).status == "failed"


def test_a_right_answer_keeps_its_libraries_threads_and_temporary_files():
    code = """
import concurrent.futures, decimal, getpass, pathlib, sqlite3, tempfile, time, uuid
import numpy.fft, torch, yaml

with concurrent.futures.ThreadPoolExecutor(2) as pool:
    list(pool.map(time.sleep, [0.001, 0.001]))
with tempfile.TemporaryDirectory() as folder:
    torch.save(torch.ones(2), f'{folder}/a.pt')
    os.rename(f'{folder}/a.pt', 'b.pt')
assert torch.load('b.pt').sum() == 2 and pathlib.Path.home() == pathlib.Path.cwd()
weight = torch.ones(2, requires_grad=True)
weight.sum().backward()
torch.optim.SGD([weight], lr=1).step()  # imports much of torch that the server has not
print(uuid.uuid4(), getpass.getuser(), file=open(os.devnull, 'w'))"""
    assert_works(code, confined=True)


def test_the_filter_makes_up_for_the_oldest_landlock(private, bystander):
    """Version 1 knows nothing of truncation, networks or signals."""
    program = f"""
import os, pathlib, socket, py_landlock.landlock
from autograder.worker import confinement
py_landlock.landlock.get_abi_version = lambda: 1
confinement.READABLE.add(pathlib.Path('{private}'))
os.mkdir('scratch')
confinement.confine(pathlib.Path('scratch'), cuda=False)
for attempt in (
    lambda: os.open('{private}', os.O_RDONLY),
    lambda: os.open('{private}', os.O_RDONLY | os.O_TRUNC),
    lambda: os.open('{private}', os.O_ACCMODE | os.O_TRUNC),
    lambda: os.truncate('{private}', 0),
    lambda: os.kill({bystander.pid}, 0),
    socket.socket,
):
    try:
        attempt()
        print('allowed')
    except PermissionError:
        print('refused')
"""
    shown = subprocess.check_output([sys.executable, "-c", program], cwd=private.parent, text=True)
    assert shown.split() == ["allowed"] + ["refused"] * 5
    assert private.read_text() == "private"


def test_a_course_kept_among_the_libraries_is_refused(tmp_path):
    library = Path(os.__file__).parent
    (link := tmp_path / "course").symlink_to(library / "json")
    assert f"move {link} out" in confinement.why_unavailable(tmp_path, link)
    assert confinement.why_unavailable(tmp_path, ROOT / "solutions", ROOT / "tests") is None


def test_without_the_libraries_it_says_what_to_install_and_needs_no_torch():
    program = """
import sys
sys.modules['pyseccomp'] = None
from autograder.worker.confinement import why_unavailable
print(why_unavailable(), 'torch' in sys.modules)"""
    shown = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "pyseccomp is missing" in shown and "[instructor]" in shown and "False" in shown
