"""NumPy's npy and npz files."""

from __future__ import annotations

from collections import Counter
from typing import Any, BinaryIO
from zipfile import ZipFile

from numpy.lib import format as npy
from numpy.typing import NDArray

from engine.data.limits import check_shape
from engine.data.read.typed_columns import Named, raw_column, series_of
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.translation import _


def read_npz(archive: ZipFile) -> tuple[Named, list[str]]:
    """The arrays of the commonest length as columns, and the names of the other arrays. Scalars are ignored."""
    arrays = {}
    members = [name for name in archive.namelist() if name.endswith(".npy")]
    for index, name in enumerate(members):
        checkpoint(0.7 * index / len(members))
        with archive.open(name) as member:
            arrays[name.removesuffix(".npy")] = _array(member)
    return _columns_of(arrays)


def read_npy(file: BinaryIO) -> tuple[Named, list[str]]:
    return _columns_of({"": _array(file)})


def _array(file: Any) -> NDArray[Any]:
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _order, dtype = header(file)
    if dtype.hasobject:
        message = _("The file holds Python objects, and loading those could run code. Save arrays of numbers instead.")
        raise Refusal("pickled", message)
    if shape:
        check_shape(shape[0], shape[1] if len(shape) == 2 else 1)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _columns_of(arrays: dict[str, NDArray[Any]]) -> tuple[Named, list[str]]:
    listed = {name: array for name, array in arrays.items() if array.ndim}
    if any(array.size > 1 for array in listed.values()):
        listed = {name: array for name, array in listed.items() if array.size != 1}
    lengths = Counter(len(array) for array in listed.values() if array.ndim < 3)
    length = max(lengths, key=lambda length: (lengths[length], length), default=0)
    series, skipped = [], []
    for name, array in listed.items():
        if len(array) != length or array.ndim > 2 or (array.dtype.kind not in "biufUSM" and not array.dtype.names):
            skipped.append(name)
        elif array.dtype.names:
            series += [series_of(field, array[field]) for field in array.dtype.names]
        elif array.size == length:
            series.append(series_of(name, array.ravel()))
        else:
            series += [series_of(name and f"{name}{index}", cells) for index, cells in enumerate(array.T, 1)]
    check_shape(length, len(series))
    return [raw_column(cells) for cells in series], skipped
