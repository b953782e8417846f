"""The way to one Canvas. canvasapi never holds the token, since it would send it to any address."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from canvasapi import exceptions
from canvasapi.requester import Requester
from requests.adapters import HTTPAdapter, Retry

from autograder.errors import StaffError

TOKEN = "CANVAS_TOKEN"
PAGE = re.compile(
    r"(?P<scheme>https?://)?(?P<host>[\w.-]+|\[::1])(?P<port>:\d{1,5})?"
    r"/courses/(?P<course>\d+)/assignments/(?P<assignment>\d+)(?:[/?#].*)?",
    re.A | re.I,
)
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
TIMEOUT = 120  # seconds of silence
PAUSE = 1.0  # seconds before the second try. It doubles with each
TRIES = 7


class Refused(StaffError):
    """Canvas has answered, and has not done what was asked."""


@dataclass(frozen=True)
class Address:
    site: str
    course: int
    assignment: int

    def __str__(self) -> str:
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


def read_address(text: str) -> Address:
    if not (match := PAGE.fullmatch(text.strip())):
        raise StaffError(
            "Give the address of the assignment's page in Canvas, "
            "such as https://canvas.example.edu/courses/12/assignments/345."
        )
    scheme, host = (match["scheme"] or "https://").lower(), match["host"].lower()
    if scheme == "http://" and host not in LOOPBACK:
        raise StaffError("The address must start with https://, or the token would travel unencrypted.")
    return Address(f"{scheme}{host}{match['port'] or ''}", int(match["course"]), int(match["assignment"]))


def connect(address: Address) -> Requester:
    token = os.environ.get(TOKEN, "").strip()
    if not token:
        raise StaffError(
            f"Set {TOKEN} to an access token. Canvas makes one under Account, Settings, New Access Token."
        )
    if not re.fullmatch(r"[!-~]+", token):
        raise StaffError(f"{TOKEN} holds a space or a character that no token has. Copy the token again.")
    logging.getLogger("canvasapi").setLevel(logging.WARNING)  # below that it logs students' data
    requester = Requester(address.site, "none")
    requester._session.trust_env = address.site.startswith("https")  # a proxy could read plain HTTP
    for scheme in ("https://", "http://"):
        requester._session.mount(scheme, _Transport(address.site, token))
    return requester


class _Transport(HTTPAdapter):
    """Every request passes here, each step of a redirect too."""

    def __init__(self, site: str, token: str) -> None:
        # Only reading is tried again after a failure: a write may have been carried out.
        again = Retry(
            3,
            allowed_methods=["GET"],
            status_forcelist=[500, 502, 503, 504],
            backoff_factor=PAUSE,
            respect_retry_after_header=False,
            raise_on_status=False,
        )
        super().__init__(max_retries=again)
        self._site, self._token = site, token

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:  # type: ignore[override]
        request, url = request.copy(), request.url or ""
        options["timeout"] = TIMEOUT
        request.headers.pop("Authorization", None)
        is_api = url.startswith(f"{self._site}/api/")
        if is_api or (request.method == "GET" and url.startswith(f"{self._site}/")):
            request.headers["Authorization"] = f"Bearer {self._token}"
        for attempt in range(TRIES):
            time.sleep(PAUSE * 2 ** (attempt - 1) if attempt else 0)
            response = super().send(request, **options)
            if not _is_throttled(response):
                break
            response.close()
        else:
            raise Refused("Canvas keeps saying that there are too many requests. Wait a few minutes.")
        onward = response.headers["Location"] if response.is_redirect else ""
        onward = urljoin(url, onward or response.links.get("next", {}).get("url", ""))
        if is_api and not onward.startswith(f"{self._site}/"):
            raise Refused(
                f"{self._site} points to {urlsplit(onward).netloc}, and the token goes only to the address "
                "that you give. If that is your Canvas, give the assignment's address there."
            )
        return response


def _is_throttled(response: requests.Response) -> bool:
    status = response.status_code
    return status == 429 or (status == 403 and b"Rate Limit Exceeded" in response.content)


@contextmanager
def explained(doing: str) -> Iterator[None]:
    """Replies and addresses are never quoted, since they can hold keys."""
    try:
        yield
    except exceptions.InvalidAccessToken:
        raise Refused(f"Canvas does not accept {TOKEN}. It may have expired, or be another site's.") from None
    except (exceptions.Unauthorized, exceptions.Forbidden):
        raise Refused(f"Canvas does not let you {doing}. You need the right to edit grades.") from None
    except exceptions.ResourceDoesNotExist:
        raise Refused(f"Could not {doing}: Canvas has no such thing.") from None
    except (exceptions.BadRequest, exceptions.UnprocessableEntity, exceptions.Conflict):
        raise Refused(f"Could not {doing}: Canvas refuses the request.") from None
    except exceptions.CanvasException:
        raise StaffError(f"Could not {doing}: Canvas has a fault. Run the command again later.") from None
    except requests.exceptions.SSLError:
        raise StaffError(f"Could not {doing}: the site's certificate is not trusted.") from None
    except (ValueError, KeyError):
        raise StaffError(f"Could not {doing}: the reply is not one of Canvas's. Check the address.") from None
    except requests.RequestException:
        raise StaffError(f"Could not {doing}: the connection failed. Run the command again.") from None
