"""The `[judges.NAME.gold]` table."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import BeforeValidator

from monitor.config.values import Source, Table, WordList, listed
from monitor.core.sides import Answers


class GoldConfig(Table):
    path: Annotated[tuple[Source, ...], BeforeValidator(listed)] = ()
    """A path or URL, or a list of them: CSV, TSV, JSON Lines, JSON or xlsx.

    With none, every label comes from the label queue.
    """
    label: WordList = ("label",)
    """The label column, or a list with one column per rater."""
    verdict: str | None = None
    """The column that holds the judge's verdicts already. Such a judge is never called."""
    id: str | None = None
    """The column with your own name for a case, which is shown wherever the case is."""
    values: dict[str, WordList] = {}
    """The label words for each class, and for `skip`."""
    answers: Answers | None = None
    """Pairwise: the two columns that trade places, or two lists of columns."""
    first_wins: bool = False
    """Pairwise with no label column: the first of `answers` is the better one."""
    rater: str | None = None
    """The column that names the rater, in a file with one row per rater."""
    critical: str | None = None
    """The column that marks past incidents which the judge must get right."""
    slices: WordList = ()
    """Columns to break the figures down by."""
    sheet: str | None = None
    """The worksheet to read from an xlsx file that has several."""
    encoding: str | None = None
    """The encoding of a text file that is neither UTF-8 nor marked, such as `cp1252`."""

    _judge_names: tuple[str, ...] = ()
    _sibling_columns: tuple[str, ...] = ()

    @property
    def judge_names(self) -> tuple[str, ...]:
        """The name of this table's judge, and its former one. Empty if no config file gave it."""
        return self._judge_names

    def of_judge(self, *names: str | None) -> Self:
        """This table as that of a named judge, to which an export may have kept some rows."""
        table = self.model_copy()
        table._judge_names = tuple(filter(None, names))
        return table

    @property
    def sibling_columns(self) -> tuple[str, ...]:
        """The columns that hold the labels and recorded verdicts of its judge's other criteria."""
        return self._sibling_columns

    def beside(self, columns: Iterable[str]) -> Self:
        """This table as that of one criterion, whose siblings use these columns."""
        table = self.model_copy()
        table._sibling_columns = tuple(columns)
        return table
