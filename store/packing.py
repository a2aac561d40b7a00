"""Bytes and arrays, compressed for keeping."""

import io
from typing import IO

import numpy as np
from isal import isal_zlib as zlib  # several times as quick as the standard library's


def pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)


def pack_stream(stream: IO[bytes]) -> bytes:
    """The same, without holding all of the content in memory."""
    packer, packed = zlib.compressobj(1), io.BytesIO()
    while chunk := stream.read(2**22):
        packed.write(packer.compress(chunk))
    packed.write(packer.flush())
    return packed.getvalue()


def unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed)


def pack_array(array: np.ndarray) -> bytes:
    """In NumPy's .npy format, which names its own fields."""
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return pack(file.getvalue())


def unpack_array(packed: bytes) -> np.ndarray:
    return np.load(io.BytesIO(unpack(packed)), allow_pickle=False)
