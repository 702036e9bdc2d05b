"""The variables that must be set before a process that runs answers, or forks them, is started."""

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
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "Agg",
}
