"""What the function modes that watch an answer have in common."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import backward
from torch.overrides import TorchFunctionMode

# A mode sees every call of torch, at a price. It needs to see the answer's, and not the probe's.
unwatched, watched = torch._C.DisableTorchFunction, torch._C._EnableTorchFunction


class Mode(TorchFunctionMode):
    """A mode steps aside while it runs a function. This one stays on in the answer's backward."""

    def proceed(self, func: Callable[..., Any], types: Any, args: Any, kwargs: Any) -> Any:
        if func is backward and hasattr(torch.overrides, "redispatch_function"):
            with self:
                return torch.overrides.redispatch_function(func, types, args, kwargs or {})
        return func(*args, **kwargs) if kwargs else func(*args)
