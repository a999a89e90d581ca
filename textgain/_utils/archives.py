"""The container of count files and compact vocabularies: a zip archive of one JSON header and plain NumPy arrays."""

import os
import zlib
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from textgain._utils import arrays
from textgain._utils.arrays import Strings
from textgain._utils.files import PathLike

COUNTS_HEADER, VOCABULARY_HEADER = "textgain-counts.json", "textgain-vocabulary.json"
# What reading raises if the archive is cut short or changed.
DAMAGE = ValueError, LookupError, OSError, EOFError, NotImplementedError, BadZipFile, zlib.error


def has_header(path: PathLike, header: str) -> bool:
    """Whether a file is such an archive, whatever its name. A zip archive names its first member at byte 30."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(30 + len(header))[30:] == header.encode()


def open_archive(path: PathLike) -> ZipFile:
    """Open an archive to read. Damage can name another compression or a password, each with its own errors."""
    archive = ZipFile(path)
    if any(
        member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1 for member in archive.filelist
    ):
        archive.close()
        raise BadZipFile("a member is packed otherwise than textgain packs it")
    return archive


def write_arrays(archive: ZipFile, folder: str, named: Mapping[str, np.ndarray | Strings]) -> None:
    """Write each array as a member of a folder. Strings take two: their bytes and their offsets."""
    for name, array in named.items():
        if isinstance(array, np.ndarray):
            with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
        else:
            data, offsets = arrays.string_parts(array)
            write_arrays(archive, folder, {f"{name}_bytes": data, f"{name}_offsets": offsets})


def read_array(archive: ZipFile, name: str, kinds: str = "iu") -> np.ndarray:
    """Read one flat array. `kinds` are those of NumPy's types that it may have: by default, whole numbers."""
    with archive.open(f"{name}.npy") as file:
        array = np.lib.format.read_array(file, allow_pickle=False)
    if array.ndim != 1 or array.dtype.kind not in kinds:
        raise ValueError(f"{name} is not a list of the right numbers")
    return array


def read_strings(archive: ZipFile, name: str) -> Strings:
    data, offsets = read_array(archive, f"{name}_bytes"), read_array(archive, f"{name}_offsets")
    texts = arrays.strings_at(data.view(np.uint8), offsets.astype(np.int64))
    texts.validate(full=True)
    return texts
