"""Turns torch's function modes off and on.

A mode sees every call of torch, at a price. It needs to see the answer's, and not the probe's.
"""

import torch

unwatched, watched = torch._C.DisableTorchFunction, torch._C._EnableTorchFunction
