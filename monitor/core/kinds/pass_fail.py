"""A judge that says pass or fail, or gives a number that its pass mark turns into one of those."""

from monitor.core.kinds.single_answer import SingleAnswer
from monitor.core.kinds.wording import StarterRubric, VerdictForms, WordsByClass
from monitor.core.scale import Scale, check_scale


class PassFail(SingleAnswer):
    title = "pass/fail"
    own_keys = ("scale", "pass_mark")
    classes = ("pass", "fail")
    grades = (1.0, 0.0)
    label_scale = None
    has_other_disagreements = False
    usual_label_words = {"pass": ("yes", "true", "1", "good"), "fail": ("no", "false", "0", "bad")}

    def check_settings(self) -> None:
        if (self.scale is None) != (self.pass_mark is None):
            raise ValueError(
                "a pass/fail judge that gives a number needs both scale and pass_mark. "
                'If the humans give numbers too, set kind = "score"'
            )
        if self.scale:
            check_scale(Scale(*self.scale), self.pass_mark)

    def passes(self, name: str) -> bool:
        return name == "pass"

    def class_of_number(self, number: str) -> str:
        assert self.pass_mark is not None
        return "pass" if float(number) >= self.pass_mark else "fail"

    @property
    def default_verdicts(self) -> WordsByClass:
        return {} if self.scale else {"pass": ("pass",), "fail": ("fail",)}

    @property
    def verdict_forms(self) -> VerdictForms:
        if self.scale:
            return VerdictForms(scale=Scale(*self.scale))
        return VerdictForms(words=self.verdicts or self.default_verdicts, passing=("pass",))

    @property
    def starter_rubric(self) -> StarterRubric:
        if self.scale:
            return StarterRubric.for_scale(Scale(*self.scale))
        return StarterRubric(
            task="Decide whether the output below is correct and acceptable.",
            last_line='"Verdict: pass" or "Verdict: fail"',
            answer_tags=(),
        )
