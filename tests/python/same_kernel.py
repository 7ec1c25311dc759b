"""The kernel of examples/my_scan.cu through CuPy, to be timed beside the same kernel through C."""

import functools
import os
from pathlib import Path

import cupy

import warpmark

THREADS = 1024


@functools.cache
def kernel() -> cupy.RawKernel:
    """CuPy's own compiler makes other machine code of the same source, so this loads nvcc's."""
    path = Path(os.environ["BUILD"], "tests", "my_scan.fatbin")
    return cupy.RawModule(path=str(path)).get_function("_Z7my_scanPKjPjmbS1_")


@warpmark.impl("scan", arrays="cupy", takes="type=u32 inplace=no total=no")
def mine_in_python(in_: cupy.ndarray, out: cupy.ndarray, n: int, mode: str) -> None:
    inclusive = cupy.bool_(mode == "inclusive")
    no_total = cupy.uint64(0)
    kernel()((1,), (THREADS,), (in_, out, cupy.uint64(n), inclusive, no_total))
