"""Read the labels that people have given."""

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, func, select

from monitor.labels.tables import Label


def in_force(judge_name: str) -> ColumnElement[bool]:
    """The condition that a label is its item's newest, and no withdrawal."""
    newest = select(func.max(Label.id)).where(Label.judge == judge_name).group_by(Label.item)
    return col(Label.id).in_(newest) & col(Label.label).is_not(None)


def labels_in_force(session: Session, judge_name: str) -> dict[str, str]:
    """The class, or `skip`, of each item that has one, oldest first."""
    query = select(Label.item, Label.label).where(in_force(judge_name)).order_by(col(Label.id))
    return {item: label for item, label in session.exec(query) if label}


def label_history(session: Session, judge_name: str, limit: int, offset: int) -> list[Label]:
    """One page of every label given, corrected or withdrawn, newest first."""
    query = select(Label).where(Label.judge == judge_name).order_by(col(Label.id).desc())
    return list(session.exec(query.limit(limit).offset(offset)))
