"""Array types that pydantic can write to JSON and read back. NaN travels as null."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator

_AS_LIST = PlainSerializer(lambda array: array.tolist())

Floats = Annotated[
    NDArray[np.float64], PlainValidator(lambda items: np.array(items, np.float64)), _AS_LIST
]
Ints = Annotated[
    NDArray[np.int64], PlainValidator(lambda items: np.array(items, np.int64)), _AS_LIST
]
Flags = NDArray[np.bool_]
# One bit for each leaf of a tree, in the narrowest unsigned type that holds them.
LeafMasks = NDArray[np.unsignedinteger[Any]]
