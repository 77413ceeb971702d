"""Days of traffic from CLINC150's 150 intents, in uneven mixes that wobble."""

import json

import numpy as np

from monitor.traffic.stats.profile import Profile

KNOWN_TOPICS = 60


class Intents:
    """The queries by intent, turned into features once for all trials."""

    def __init__(self, data):
        lines = (data / "clinc150/queries.jsonl").read_text().splitlines()
        self.records = [json.loads(line) for line in lines]
        self.profile = Profile.of(self.records, ["text"])
        self.topic_of = np.unique([r["intent"] for r in self.records], return_inverse=True)[1]
        self.domain_of = np.array([record["domain"] for record in self.records])


class Stream:
    """One service's traffic: 60 intents from five domains, and new ones from the same domains.

    Queries come round again only when their intent has run out, unless `repeats` is set. With
    `blur`, each gains that share of the words of a known intent's query from its domain.
    """

    def __init__(self, intents, rng, new_topics=5, repeats=False, blur=0.0):
        self._intents = intents
        self._rng = rng
        self._repeats = repeats
        self._blur = blur
        domains = rng.permutation(np.unique(intents.domain_of))[:5]
        topics = rng.permutation(np.unique(intents.topic_of[np.isin(intents.domain_of, domains)]))
        self.known = topics[:KNOWN_TOPICS]
        self.new = topics[KNOWN_TOPICS:][:new_topics]
        self.mix = rng.lognormal(0, 0.5, KNOWN_TOPICS)
        self._pass_rates = rng.uniform(0.6, 0.95, intents.topic_of.max() + 1)
        self._unused = {topic: [] for topic in topics}

    def rows(self, size, new=0.0, wobble=0.0, mix=None):
        """Row numbers, in random order. `wobble` is the spread of each topic's share, in logs."""
        shares = (self.mix if mix is None else mix) * self._rng.lognormal(0, wobble, KNOWN_TOPICS)
        fresh = round(size * new)
        known = self._rng.choice(self.known, size - fresh, p=shares / shares.sum())
        return self.rows_about([*known, *self._rng.choice(self.new, fresh)])

    def rows_about(self, topics):
        return self._rng.permutation(np.array([self._next(topic) for topic in topics], int))

    def profile(self, rows):
        """With production's verdicts, whose pass rate differs by topic."""
        passed = self._rng.random(len(rows)) < self._pass_rates[self._intents.topic_of[rows]]
        taken = self._blurred(rows) if self._blur else self._intents.profile.take(rows)
        return Profile(taken.space, taken.columns, np.where(passed, "pass", "fail"))

    def day(self, size, **options):
        return self.profile(self.rows(size, **options))

    def is_new(self, rows):
        return np.isin(self._intents.topic_of[rows], self.new)

    def favouring(self, topics, share):
        """The mix in which these of the known topics, by position, have that share between them."""
        mix = self.mix.copy()
        rest = mix.sum() - mix[topics].sum()
        mix[topics] *= share / (1 - share) * rest / mix[topics].sum()
        return mix

    def _blurred(self, rows):
        records, domain_of = self._intents.records, self._intents.domain_of
        known = np.flatnonzero(np.isin(self._intents.topic_of, self.known))
        siblings = {domain: known[domain_of[known] == domain] for domain in set(domain_of[rows])}
        blurred = []
        for row in rows:
            words = records[self._rng.choice(siblings[domain_of[row]])]["text"].split()
            borrowed = [word for word in words if self._rng.random() < self._blur]
            blurred.append({"text": " ".join([records[row]["text"], *borrowed])})
        return Profile.of(blurred, ["text"])

    def _next(self, topic):
        unused = self._unused[topic]
        if not unused:
            unused.extend(self._rng.permutation(np.flatnonzero(self._intents.topic_of == topic)))
        return unused[self._rng.integers(len(unused))] if self._repeats else unused.pop()
