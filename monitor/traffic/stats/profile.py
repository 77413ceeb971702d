"""A sample of records as numbers, which can be kept after their text is gone."""

import hashlib
import io
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from monitor.core.cases import Fields
from monitor.traffic.stats.words import FEATURES, SPACE, word_features

Vectors = Any
"""One row a text: a sparse array of word features, or a dense one of embeddings."""


class Embedded(NamedTuple):
    """The embeddings of some texts."""

    space: str
    """Names the model. Vectors from two spaces cannot be compared."""
    vectors: Mapping[int, NDArray[Any]]
    """By `text_key`."""


class FieldProfile(NamedTuple):
    """One field of a sample, with an entry in each array for each record."""

    keys: NDArray[np.uint64]
    """The `text_key` of each text."""
    lengths: NDArray[np.int64]
    vectors: Vectors


def text_key(text: str) -> int:
    """A hash of the text, the same for texts that differ only in case and spacing."""
    plain = " ".join(text.casefold().split())
    return int.from_bytes(hashlib.sha256(plain.encode()).digest()[:8])


@dataclass(frozen=True)
class Profile:
    """A sample of records as the hashes, lengths and vectors of their fields."""

    space: str
    """Names what made the vectors: word features, or an embedding model."""
    columns: dict[str, FieldProfile]
    verdicts: NDArray[np.str_]
    """Empty where production gave none."""

    @classmethod
    def of(
        cls,
        records: Sequence[Fields],
        fields: Sequence[str],
        verdicts: Sequence[str | None] = (),
        embedded: Embedded | None = None,
    ) -> Self:
        """Profile these fields of the records, by their words unless `embedded` is given."""
        columns = {}
        for name in fields:
            texts = [record[name] for record in records]
            keys = [text_key(text) for text in texts]
            vectors: Vectors
            if embedded:
                vectors = np.array([embedded.vectors[key] for key in keys], np.float16)
            else:
                vectors = word_features(texts)
            lengths = np.array([len(text) for text in texts])
            columns[name] = FieldProfile(np.array(keys, np.uint64), lengths, vectors)
        return cls(
            space=embedded.space if embedded else SPACE,
            columns=columns,
            verdicts=np.array([verdict or "" for verdict in verdicts or [None] * len(records)]),
        )

    def __len__(self) -> int:
        return len(self.verdicts)

    def entries(self) -> int:
        """How many numbers its vectors hold, which decides what it costs to keep and compare."""
        return sum(column.vectors.size for column in self.columns.values())

    def take(self, records: slice | NDArray[np.intp]) -> "Profile":
        """The profile of some of its records."""
        columns = {
            name: FieldProfile(keys[records], lengths[records], vectors[records])
            for name, (keys, lengths, vectors) in self.columns.items()
        }
        return Profile(self.space, columns, self.verdicts[records])

    def comparable(self, other: "Profile") -> bool:
        """Whether both have the same fields, with vectors of the same sort."""

        def widths(profile: Profile) -> dict[str, int]:
            return {name: column.vectors.shape[1] for name, column in profile.columns.items()}

        return self.space == other.space and widths(self) == widths(other)

    def embeddings(self) -> dict[int, NDArray[Any]]:
        """The vectors of a profile that was made from embeddings, by `text_key`."""
        return {
            key: vector
            for column in self.columns.values()
            for key, vector in zip(column.keys.tolist(), column.vectors, strict=True)
        }

    def pack(self) -> bytes:
        """The profile as it is stored: a NumPy `.npz` archive of plain arrays."""
        arrays: dict[str, Any] = {
            "space": self.space,
            "fields": list(self.columns),
            "verdicts": self.verdicts,
        }
        for at, (keys, lengths, vectors) in enumerate(self.columns.values()):
            arrays |= {f"keys{at}": keys, f"lengths{at}": lengths}
            if sparse.issparse(vectors):
                # Numbering only the features in use lets the indices take a smaller type.
                in_use = np.zeros(FEATURES, bool)
                in_use[vectors.indices] = True
                used = np.flatnonzero(in_use).astype(np.int32)
                numbers = (np.cumsum(in_use) - 1).astype(np.min_scalar_type(len(used)))
                compact = numbers[vectors.indices]
                arrays |= {f"used{at}": used, f"indices{at}": compact, f"rows{at}": vectors.indptr}
            else:
                arrays[f"vectors{at}"] = vectors
        return _as_npz(arrays)

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))

        def vectors(at: int) -> Vectors:
            if f"vectors{at}" in arrays:
                return arrays[f"vectors{at}"]
            indices = arrays[f"used{at}"][arrays[f"indices{at}"]]
            rows = arrays[f"rows{at}"]
            present = np.ones(len(indices), bool)
            return sparse.csr_array((present, indices, rows), shape=(len(rows) - 1, FEATURES))

        columns = {
            name: FieldProfile(arrays[f"keys{at}"], arrays[f"lengths{at}"], vectors(at))
            for at, name in enumerate(arrays["fields"].tolist())
        }
        return cls(str(arrays["space"]), columns, arrays["verdicts"])


def _as_npz(arrays: Mapping[str, Any]) -> bytes:
    """As `np.savez_compressed` does, but at the lowest level, which is several times quicker."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, values, allow_pickle=False)
    return packed.getvalue()
