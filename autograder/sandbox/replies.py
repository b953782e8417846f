"""A worker's replies: an outcome's fields, as plain data, less those that are blank."""

from cpsy_check.cases import Outcome
from cpsy_check.reading.cells import printable
from cpsy_check.running.calling import MAX_TEXT
from cpsy_check.values import plain

DETAILS = {
    "error": str,
    "text": str,
    "place": str,
    "line": int,
    "changed": list,
    "forbidden": str,
    "printed": str,
    "lacks": str,
    "layers": list,
    "error_bases": list,
}


def encode(outcome: Outcome) -> bytes:
    details = {name: detail for name, detail in vars(outcome).items() if name in DETAILS and detail}
    return plain.dumps({"value": outcome.value, **details})


def decode(data: bytes) -> Outcome:
    """From untrusted bytes. Raises NotPlain unless they hold only fields that a worker may set, rightly typed."""
    details = plain.loads(data)
    if not isinstance(details, dict) or "value" not in details:
        raise plain.NotPlain("not an outcome")
    value = details.pop("value")
    for name, detail in details.items():
        if type(detail) is not DETAILS.get(name):
            raise plain.NotPlain("not an outcome")
        if isinstance(detail, str):
            details[name] = printable(detail[:MAX_TEXT])
        elif isinstance(detail, list) and name != "layers":
            details[name] = [item for item in detail[:100] if isinstance(item, str)]
    return Outcome(value, **details)
