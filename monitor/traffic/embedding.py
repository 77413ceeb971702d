"""Buy the vectors that an analysis needs: within the judge's cap, and each only once.

What a call brings is stored with its price, so an analysis that fails or is killed loses nothing.
A judge's criteria see the same texts, and use one another's vectors.
"""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, delete, select

from monitor.config.traffic import EmbeddingsConfig
from monitor.core.errors import InputError
from monitor.core.reply import Reply
from monitor.providers import prices
from monitor.providers.adapter import Usage
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs.cap import cap_of, end_reservation, reserve_calls
from monitor.store.criteria import sharing_calls
from monitor.store.gold import chunks
from monitor.store.judges import lock_judge
from monitor.store.spend import record_spend
from monitor.store.tables import Judge
from monitor.traffic.assignment import Assignment
from monitor.traffic.tables import BoughtVectors, TrafficState, TrafficWindow

VectorsByKey = dict[int, NDArray[Any]]
"""Of length 1, by the key of their text."""

_TEXTS_A_CALL = 64
_BYTES_A_TOKEN = 3


def space_of(model: EmbeddingsConfig) -> str:
    return f"{model.provider}:{model.model}"


def release_vectors(session: Session, judge: Judge, analysed: TrafficWindow) -> None:
    """Drop what was bought for a window, unless another criterion is about to analyse the same."""
    assert analysed.closed_at
    halfway = analysed.opened_at + (analysed.closed_at - analysed.opened_at) / 2
    waiting = (
        select(Judge)
        .join(TrafficWindow, col(TrafficWindow.judge) == Judge.name)
        .join(TrafficState, col(TrafficState.judge) == Judge.name)
        .where(col(Judge.name).in_(sharing_calls(session, judge)), Judge.name != judge.name)
        .where(~col(TrafficWindow.compared), TrafficWindow.opened_at < halfway)
        .where(TrafficState.failures == 0)
    )
    if not any(sibling.active for sibling in session.exec(waiting).all()):
        _drop_vectors(session, judge)


def _drop_vectors(session: Session, judge: Judge) -> None:
    sharers = sharing_calls(session, judge)
    session.exec(delete(BoughtVectors).where(col(BoughtVectors.judge).in_(sharers)))


class VectorBuyer:
    """Buys vectors for one assignment, under its lease."""

    def __init__(self, ctx: Context, assignment: Assignment, model: EmbeddingsConfig) -> None:
        self._ctx = ctx
        self._judge = assignment.window.judge
        self._lease = assignment.lease
        self._model = model
        self._provider = ctx.providers.get(model.provider)
        self._vectors: VectorsByKey = {}

    async def vectors_of(self, texts: Mapping[int, str]) -> VectorsByKey:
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
        """Take up what earlier attempts and other criteria have bought."""
        with self._ctx.db.read() as session:
            sharers = sharing_calls(session, session.get_one(Judge, self._judge))
            bought = select(BoughtVectors).where(
                col(BoughtVectors.judge).in_(sharers), BoughtVectors.space == space_of(self._model)
            )
            for row in session.exec(bought):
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
                _drop_vectors(session, judge)
        if not is_sound:
            raise InputError("The embeddings endpoint gave a vector that is empty or infinite.")
        if not same_width:
            raise InputError("The embeddings endpoint gave vectors of two different lengths.")
