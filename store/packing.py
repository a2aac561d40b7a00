"""Bytes and arrays, compressed for keeping."""

import io
from collections.abc import Iterable
from typing import IO

import numpy as np
from isal import isal_zlib as zlib  # several times as quick as the standard library's


def pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)


def pack_stream(stream: IO[bytes]) -> bytes:
    """Pack a stream, without holding all of its content in memory."""
    packer, packed = zlib.compressobj(1), io.BytesIO()
    while chunk := stream.read(2**22):
        packed.write(packer.compress(chunk))
    packed.write(packer.flush())
    return packed.getvalue()


def unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed)


def pack_array(array: np.ndarray) -> bytes:
    """Pack an array in NumPy's .npy format, which names its own fields."""
    return pack_arrays([array])


def pack_arrays(arrays: Iterable[np.ndarray]) -> bytes:
    """Pack several arrays, one after another."""
    file = io.BytesIO()
    for array in arrays:
        np.save(file, array, allow_pickle=False)
    return zlib.compress(file.getbuffer(), 1)


def unpack_arrays(packed: bytes, count: int) -> list[np.ndarray]:
    file = io.BytesIO(unpack(packed))
    return [np.load(file, allow_pickle=False) for _ in range(count)]


def unpack_array(packed: bytes) -> np.ndarray:
    return unpack_arrays(packed, 1)[0]
