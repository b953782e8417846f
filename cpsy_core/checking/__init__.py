"""How an answer is found, called and compared. The notebook's check and the grader both use this."""


class Wrong(Exception):
    """An answer lacks a property that the prompt asks for; the text is for the student."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Wrong(message)
