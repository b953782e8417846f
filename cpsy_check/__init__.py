"""The students' half of the engine: how an answer is found, called and compared. It knows no course."""

__version__ = "0.2.0"


class Wrong(Exception):
    """An answer lacks a property that the prompt asks for; the text is for the student."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Wrong(message)
