"""Four tests that each take their process down in another way. They need CuPy."""

import ctypes
import os

import cupy

kernels = cupy.RawModule(
    code=r"""
extern "C" __global__ void write_to(int* address) { *address = 1; }
extern "C" __global__ void spin(volatile int* flag) { while (*flag == 0) {} }
"""
)


def test_illegal_address() -> None:
    # With no synchronise, so the test itself sees nothing wrong.
    kernels.get_function("write_to")((1,), (1,), (cupy.uint64(8),))


def test_segmentation_fault() -> None:
    ctypes.string_at(0)


def test_hang() -> None:
    flag = cupy.zeros(1, dtype="int32")
    kernels.get_function("spin")((1,), (1,), (flag,))
    cupy.cuda.Device().synchronize()


def test_exit() -> None:
    os._exit(0)
