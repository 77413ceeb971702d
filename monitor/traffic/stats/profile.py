"""A sample of records as numbers, which can be kept after their text is gone."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from monitor.core.cases import Fields
from monitor.traffic.stats.words import SPACE, WordFeatures, word_features

Embeddings = NDArray[np.float16]
"""One row a text."""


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
    vectors: WordFeatures | Embeddings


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
            vectors: WordFeatures | Embeddings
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
            return {
                name: 0 if isinstance(vectors, WordFeatures) else vectors.shape[1]
                for name, (_, _, vectors) in profile.columns.items()
            }

        return self.space == other.space and widths(self) == widths(other)

    def embeddings(self) -> dict[int, NDArray[Any]]:
        """The vectors of a profile that was made from embeddings, by `text_key`."""
        return {
            key: vector
            for column in self.columns.values()
            if isinstance(column.vectors, np.ndarray)
            for key, vector in zip(column.keys.tolist(), column.vectors, strict=True)
        }

    def pack(self) -> bytes:
        """The profile as it is stored: a NumPy `.npz` archive of plain arrays."""
        packed = io.BytesIO()
        # As `np.savez_compressed` does, but at the lowest level, which is several times quicker.
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, values in self._arrays():
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, values, allow_pickle=False)
        return packed.getvalue()

    def _arrays(self) -> Iterator[tuple[str, Any]]:
        yield "space", self.space
        yield "fields", list(self.columns)
        yield "verdicts", self.verdicts
        for at, (keys, lengths, vectors) in enumerate(self.columns.values()):
            yield f"keys{at}", keys
            yield f"lengths{at}", lengths
            if isinstance(vectors, WordFeatures):
                features = vectors.without_unused()
                yield f"used{at}", features.used
                yield f"indices{at}", np.concatenate(features.by_text)
                yield f"rows{at}", np.cumsum([0, *map(len, features.by_text)], dtype=np.int32)
            else:
                yield f"vectors{at}", vectors

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        arrays = np.load(io.BytesIO(packed), allow_pickle=False)

        def vectors(at: int) -> WordFeatures | Embeddings:
            if f"vectors{at}" in arrays:
                return np.asarray(arrays[f"vectors{at}"])
            by_text = np.split(arrays[f"indices{at}"], arrays[f"rows{at}"][1:-1])
            # As copies, so that the records which are cut from it later are freed.
            return WordFeatures(arrays[f"used{at}"], [each.copy() for each in by_text])

        columns = {
            name: FieldProfile(arrays[f"keys{at}"], arrays[f"lengths{at}"], vectors(at))
            for at, name in enumerate(arrays["fields"].tolist())
        }
        return cls(str(arrays["space"]), columns, arrays["verdicts"])
