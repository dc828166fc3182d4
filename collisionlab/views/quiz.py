"""Self-checking questions as plain HTML, so that they also work with no kernel and in the book."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from . import style

_ANSWER = "margin: 6px 0; padding: 6px 12px; border: 1px solid #B8BDC2; border-radius: 6px"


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
        if self.right not in self.answers:
            raise ValueError(f"the right answer {self.right!r} is not one of {list(self.answers)}")

    def _answer(self, answer: str) -> str:
        verdict, color = ("✓ Right.", style.NODE) if answer == self.right else ("✗ Not so.", style.TOUCHING)
        return (
            f'<details style="{_ANSWER}"><summary style="cursor: pointer">{_html(answer)}</summary>'
            f'<div style="margin: 8px 0 4px; padding-left: 10px; border-left: 4px solid {color}">'
            f"<b>{verdict}</b> {_html(self.answers[answer])}</div></details>"
        )


class Quiz:
    """Questions whose answers open on a click. Define it in a module, since a cell would show the answers."""

    def __init__(self, *questions: Question) -> None:
        self.questions = questions

    def __repr__(self) -> str:
        return "\n".join(f"{k}. {question.text}" for k, question in enumerate(self.questions, 1))

    def _repr_html_(self) -> str:
        return "".join(
            f'<div style="max-width: 800px; margin-bottom: 22px"><p><b>{k}. {_html(question.text)}</b></p>'
            f"{''.join(map(question._answer, question.answers))}</div>"
            for k, question in enumerate(self.questions, 1)
        )
