"""What the server does once, so that no worker has to."""

import gc
import importlib

# Besides our own code, what each worker would otherwise import when it first needs it.
MODULES = "autograder.worker.serving autograder.worker.calls numpy.random termios"

gc.disable()  # importing torch makes many objects and no garbage
for name in MODULES.split():
    importlib.import_module(name)
gc.freeze()  # a collection in a worker would otherwise copy every page that those objects are on
gc.enable()
