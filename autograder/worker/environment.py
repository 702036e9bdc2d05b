"""What a process that runs answers, or forks them, is started with."""

import os

# In a worker's scratch folder. The second is a signal, for Windows, which has none.
CRASH_LOG, OVERDUE = "crash.log", "overdue"

ENVIRONMENT = {
    # One thread is fastest on small tensors, and a fork after threaded work can hang.
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Scripted and compiled code runs as plain Python, where its calls can be seen.
    "PYTORCH_JIT": "0",
    "TORCH_COMPILE_DISABLE": "1",
    # Huge pages for the heap, which make a fork and its exit quicker.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # TF32 keeps 10 bits of a float32, whoever switches it on.
    "NVIDIA_TF32_OVERRIDE": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
}


def time_limit() -> float:
    """The seconds that one call of an answer may take."""
    return float(os.environ.get("AUTOGRADER_TIME_LIMIT") or 10)
