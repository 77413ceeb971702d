"""Buy the vectors that an analysis needs: within the judge's cap, and each only once.

What a call brings is stored with its price, so an analysis that fails or is killed loses nothing.
"""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import select

from monitor.config.traffic import EmbeddingsConfig
from monitor.core.errors import InputError
from monitor.core.reply import Reply
from monitor.providers import prices
from monitor.providers.adapter import Usage
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs.cap import cap_of, end_reservation, reserve_calls
from monitor.store.gold import chunks
from monitor.store.judges import lock_judge
from monitor.store.spend import record_spend
from monitor.traffic.assignment import Assignment
from monitor.traffic.tables import BoughtVectors
from monitor.traffic.windows import drop_bought_vectors

Vectors = dict[int, NDArray[Any]]
"""Of length 1, by the key of their text."""

_TEXTS_A_CALL = 64
_BYTES_A_TOKEN = 3


def space_of(model: EmbeddingsConfig) -> str:
    return f"{model.provider}:{model.model}"


class VectorBuyer:
    """Buys vectors for one assignment, under its lease."""

    def __init__(self, ctx: Context, assignment: Assignment, model: EmbeddingsConfig) -> None:
        self._ctx = ctx
        self._judge = assignment.window.judge
        self._lease = assignment.lease
        self._model = model
        self._provider = ctx.providers.get(model.provider)
        self._vectors: Vectors = {}

    async def vectors_of(self, texts: Mapping[int, str]) -> Vectors:
        """A vector for each text. Raises InputError if the cap leaves no room for the next call."""
        await asyncio.to_thread(self._load)
        lacking = [key for key in texts if key not in self._vectors]
        for keys in chunks(lacking, _TEXTS_A_CALL):
            asked = [texts[key] for key in keys]
            await asyncio.to_thread(self._reserve, asked)
            try:
                vectors, cost = await self._provider.embed(self._model.model, asked)
            except ProviderError:
                await asyncio.to_thread(self._end_reservation)
                raise
            await asyncio.to_thread(self._save, keys, vectors, cost)
        return self._vectors

    def _load(self) -> None:
        """Take up what earlier attempts have bought."""
        own = select(BoughtVectors).where(
            BoughtVectors.judge == self._judge, BoughtVectors.space == space_of(self._model)
        )
        with self._ctx.db.read() as session:
            for row in session.exec(own):
                vectors = np.frombuffer(row.packed, np.float16).reshape(len(row.text_keys), -1)
                self._vectors.update(zip(row.text_keys, vectors, strict=True))

    def _reserve(self, texts: Sequence[str]) -> None:
        config, db = self._provider.config, self._ctx.db
        tokens = sum(len(text.encode()) for text in texts) // _BYTES_A_TOKEN
        cost = prices.cost(config.kind, config.url, self._model.model, Usage(tokens, 0))
        with db.write() as session:
            judge = lock_judge(session, self._judge)
            granted = reserve_calls(
                session, judge, self._lease, db.now(), wanted=1, call_cost=cost or 0
            )
        if not granted:
            raise InputError(
                f"max_monthly_cost_usd ({cap_of(judge):g}) is used up. "
                "Raise it, or remove traffic.embeddings to compare by words."
            )

    def _end_reservation(self) -> None:
        db = self._ctx.db
        with db.write() as session:
            end_reservation(session, lock_judge(session, self._judge), self._lease, db.now())

    def _save(self, keys: Sequence[int], bought: list[list[float]], cost: float | None) -> None:
        """Record a call's price, and keep its vectors. Raises InputError if they are no use."""
        vectors = np.array(bought)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        is_sound = vectors.size > 0 and np.isfinite(lengths).all()
        earlier = next(iter(self._vectors.values()), vectors[0])
        same_width = len(earlier) == len(vectors[0])
        with self._ctx.db.write() as session:
            judge = lock_judge(session, self._judge)
            record_spend(session, judge.name, [Reply("", cost_usd=cost)], self._ctx.db.now())
            end_reservation(session, judge, self._lease, self._ctx.db.now())
            if is_sound and same_width:
                unit = (vectors / np.where(lengths, lengths, 1)).astype(np.float16)
                self._vectors.update(zip(keys, unit, strict=True))
                row = BoughtVectors(
                    judge=judge.name,
                    space=space_of(self._model),
                    text_keys=list(keys),
                    packed=unit.tobytes(),
                )
                session.add(row)
            elif is_sound:  # Another model now answers to the name.
                drop_bought_vectors(session, judge.name)
        if not is_sound:
            raise InputError("The embeddings endpoint gave a vector that is empty or infinite.")
        if not same_width:
            raise InputError("The embeddings endpoint gave vectors of two different lengths.")
