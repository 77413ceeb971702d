from monitor.core.figure import Figure
from monitor.web.pages.charts import chart


def test_an_undefined_figure_is_a_gap_and_a_negative_kappa_fits():
    good, bad = Figure(value=0.8, low=0.7, high=0.9), Figure(value=-0.3, low=-0.5, high=0)
    drawn = chart("kappa", [good, good, None, bad, bad], 0.6)
    assert len(drawn.stretches) == 2
    assert 0 < drawn.dots[0].y < drawn.limit < drawn.dots[-1].y < drawn.dots[-1].bottom < 100
