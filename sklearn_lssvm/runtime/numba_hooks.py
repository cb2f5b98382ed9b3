"""All that this package uses of Numba beyond its documented interface."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, event

__all__ = [
    "NO_CALLS",
    "NO_C_ENTRY",
    "NO_PYTHON_ENTRY",
    "NO_REFERENCE_COUNTS",
    "cgutils",
    "key_cache",
    "on_compiling",
]

#: For code that allocates nothing. An atomic update would cost more than a short dot product.
NO_REFERENCE_COUNTS = {"_nrt": False}

#: Each entry that is left out is one function less to compile.
NO_C_ENTRY = {"no_cfunc_wrapper": True}
NO_PYTHON_ENTRY: dict[str, Any] = {"no_cpython_wrapper": True, **NO_C_ENTRY}

#: For what kernels call. A call reaches whichever copy of a function the process loaded first, and
#: copies order their sums differently. A process that compiles would then round unlike later ones.
NO_CALLS: dict[str, Any] = {"forceinline": True}


def key_cache(function: Callable[..., Any], key: str) -> None:
    """Let only code cached under `key` stand for `function`.

    Numba names the files of its cache by the qualified name. So it never even opens those of
    another key, whose signatures may name classes that are gone.
    """
    function.__qualname__ += f"_{key}"


def on_compiling(begin: Callable[[], None], end: Callable[[], None]) -> None:
    """Call these around each compilation of a function of this package. Such calls may nest."""

    def if_ours(call: Callable[[], None]) -> Callable[[Any, Any], None]:
        def handle(_: Any, happening: Any) -> None:
            if str(happening.data["dispatcher"].py_func.__module__).startswith("sklearn_lssvm."):
                call()

        return handle

    methods = {"on_start": if_ours(begin), "on_end": if_ours(end)}
    event.register("numba:compile", type("Listener", (event.Listener,), methods)())
