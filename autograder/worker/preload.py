"""What the server does once, so that no worker has to."""

import atexit
import gc
import importlib
import os

# Besides our own code, what each worker would otherwise import when it first needs it.
MODULES = """autograder.worker.serving autograder.worker.calls
    multiprocessing.popen_forkserver numpy.random termios"""

gc.disable()  # importing torch makes many objects and no garbage
for name in MODULES.split():
    importlib.import_module(name)
gc.freeze()  # a collection in a worker would otherwise copy every page that those objects are on
gc.enable()
atexit.register(os._exit, 0)  # tearing torch down is slow, and there is nothing to save
