"""Array types that pydantic can write to JSON and read back.

An array is a list, with null for NaN. With the context PACKED it is its bytes in base64, which is
several times quicker to read.
"""

from base64 import b64decode, b64encode
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

PACKED = "packed"


def _written(array: np.ndarray, info: SerializationInfo) -> Any:
    if info.context != PACKED:
        return array.tolist()
    small = array.dtype.kind == "i" and np.abs(array).max(initial=0) < 128
    kind = "<i1" if small else array.dtype.newbyteorder("<").str
    return {"type": kind, "shape": array.shape, "base64": b64encode(array.astype(kind).tobytes())}


def _read_as(kind: type[np.generic]) -> PlainValidator:
    def read(items: Any, info: ValidationInfo) -> np.ndarray:
        if info.context == PACKED:
            items = np.frombuffer(b64decode(items["base64"]), items["type"]).reshape(items["shape"])
        return np.array(items, kind)

    return PlainValidator(read)


Floats = Annotated[NDArray[np.float64], _read_as(np.float64), PlainSerializer(_written)]
Ints = Annotated[NDArray[np.int64], _read_as(np.int64), PlainSerializer(_written)]
Flags = NDArray[np.bool_]
# One bit for each leaf of a tree, in the narrowest unsigned type that holds them.
LeafMasks = NDArray[np.unsignedinteger[Any]]
