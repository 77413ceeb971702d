"""The trials of `benchmarks.traffic` that follow a service from day to day.

Their topics are close in wording, their mixes uneven, and their pass rates differ by topic.
"""

import numpy as np

from monitor.traffic.stats.coverage import measure_coverage
from monitor.traffic.stats.memory import Remembered
from tests.support.streams import KNOWN_TOPICS, Stream
from tests.support.traffic import Watch

SEED = 5281
WOBBLE = 0.3
BLUR = 0.6


def days_to_find(intents, size, share, topics, days, count):
    """After a calm week, the day on which each trial's new topics are found, or infinity."""
    found = []
    for trial in range(count):
        stream = Stream(intents, np.random.default_rng([SEED, size, topics, trial]), topics)
        watch = Watch()
        for _ in range(7):
            watch.add(stream.day(size, wobble=WOBBLE))
        shifts = (watch.add(stream.day(size, new=share, wobble=WOBBLE)) for _ in range(days))
        alarms = (day for day, shift in enumerate(shifts, 1) if shift and shift.is_new.any())
        found.append(next(alarms, np.inf))
    return found


def false_shifts(intents, size, days, count, cycle):
    """Each trial's shifts in so many days after its first two weeks.

    With `cycle`, a fifth of the topics make up 60% of each weekend, and every day wobbles.
    """
    counts = []
    for trial in range(count):
        rng = np.random.default_rng([SEED, size, cycle, trial])
        stream = Stream(intents, rng, repeats=True)
        weekend = stream.favouring(np.arange(KNOWN_TOPICS // 5), 0.6)
        watch = Watch()
        shifted = []
        for day in range(14 + days):
            mix = weekend if cycle and day % 7 >= 5 else None
            shifted.append(bool(watch.add(stream.day(size, wobble=WOBBLE * cycle, mix=mix))))
        counts.append(sum(shifted[14:]))
    return counts


def close_topics(intents, count):
    """Each kind of window's name, gold cases, uncovered shares, and the range they should be in."""

    def readings(gold, topics=1, new=0.0, skew=lambda stream, rng: None, blur=0.0):
        found = []
        for trial in range(count):
            rng = np.random.default_rng([SEED, gold, topics, trial])
            stream = Stream(intents, rng, topics, blur=blur)
            # Every known topic has two cases, and the commoner ones have more.
            rows = [*stream.rows_about([*stream.known] * 2), *stream.rows(gold - 2 * KNOWN_TOPICS)]
            earlier = stream.day(1000, wobble=WOBBLE)
            window = stream.day(1000, new=new, wobble=WOBBLE, mix=skew(stream, rng))
            memory = [Remembered(0, earlier), Remembered(1, window, opens_era=True)]
            found.append(measure_coverage(memory, stream.profile(np.array(rows)), [False] * gold))
        return [np.nan if each.uncovered is None else each.uncovered for each in found]

    for gold, topics in ((150, 1), (150, 5), (150, 15), (1000, 5)):
        yield f"30% new, in {topics} of the intents", gold, readings(gold, topics, 0.3), (0.2, 0.4)
    for topics in (5, 15):
        found = readings(150, topics, 0.3, blur=BLUR)
        yield f"30% new, in {topics} of the intents, blurred", 150, found, (0.2, 0.4)
    skews = {
        "half on one known topic": lambda stream, _: stream.favouring([0], 0.5),
        "80% on five": lambda stream, _: stream.favouring(np.arange(5), 0.8),
        "shares drawn afresh": lambda _, rng: rng.dirichlet([0.3] * KNOWN_TOPICS),
    }
    for name, skew in skews.items():
        yield f"30% new, in 5; of the rest, {name}", 150, readings(150, 5, 0.3, skew), (0.2, 0.4)
    for name, skew in skews.items():
        yield f"none new, {name}", 150, readings(150, skew=skew), (0, 0.03)
