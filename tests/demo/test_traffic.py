from tests.support.demo import running_demo
from tests.support.services import eventually


def test_the_demo_shows_a_corrected_pass_rate_and_no_shift_until_one_is_staged(tmp_path):
    def traffic():
        return demo.http.get("/api/v1/judges/support-answers").json().get("traffic") or {}

    with running_demo(tmp_path) as demo:
        rate = eventually(lambda: traffic().get("corrected_pass_rate"), timeout=120)
        assert rate["low"] < 0.7 < rate["high"]
        first = traffic()["closed_at"]
        eventually(lambda: traffic()["closed_at"] != first, timeout=120)
        assert traffic()["shift"] is None
