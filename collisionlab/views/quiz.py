"""Self-checking questions as plain HTML, so that they also work with no kernel and in the book."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..arguments import errors_at
from ..formats.reading import read_text
from ..paths import data_path
from . import style

_ANSWER = "margin: 6px 0; padding: 6px 12px; border: 1px solid #8A909680; border-radius: 6px"


def _html(text: str) -> str:
    """Plain text, but for `code`."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", style.plain_html(text))


@dataclass(frozen=True)
class Question:
    """`answers` maps each answer, in the order shown, to why it is right or wrong."""

    text: str
    answers: Mapping[str, str]
    right: str

    def __post_init__(self) -> None:
        if not isinstance(self.answers, Mapping):
            raise TypeError("answers must map each answer to its reason")
        if self.right not in self.answers:
            raise ValueError(f"the right answer {self.right!r} is not one of {list(self.answers)}")

    def answer_html(self, answer: str) -> str:
        verdict, color = ("✓ Right.", style.NODE) if answer == self.right else ("✗ Not so.", style.TOUCHING)
        return (
            f'<details style="{_ANSWER}"><summary style="cursor: pointer">{_html(answer)}</summary>'
            f'<div style="margin: 8px 0 4px; padding-left: 10px; border-left: 4px solid {color}">'
            f"<b>{verdict}</b> {_html(self.answers[answer])}</div></details>"
        )


class Quiz:
    """Questions whose answers open on a click."""

    def __init__(self, *questions: Question) -> None:
        self.questions = questions

    def __repr__(self) -> str:
        return "\n".join(f"{k}. {question.text}" for k, question in enumerate(self.questions, 1))

    def _repr_html_(self) -> str:
        return "".join(
            f'<div style="max-width: 800px; margin-bottom: 22px"><p><b>{k}. {_html(question.text)}</b></p>'
            f"{''.join(map(question.answer_html, question.answers))}</div>"
            for k, question in enumerate(self.questions, 1)
        )


def load(name: str | os.PathLike[str]) -> Quiz:
    """The questions of a TOML file: a name in data/quizzes, or a path. In a cell they would show their answers."""
    path = Path(name) if Path(name).suffix else data_path(f"quizzes/{name}.toml")
    with errors_at(path):
        try:
            return Quiz(*(Question(**fields) for fields in tomllib.loads(read_text(path))["question"]))
        except (KeyError, TypeError):
            raise ValueError("each [[question]] needs text, right and [question.answers], and no more") from None
