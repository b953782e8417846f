"""Who may reach the page, and what a page may do."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from flask import Response, abort, request

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
LOOPBACK = ("127.0.0.1", "localhost", "::1")
NO_TOKEN = (
    "Open the whole address that `cpsy review` printed, with its token. The token is new at each start."
)


@dataclass(frozen=True)
class Access:
    host: str
    cookie: str  # its name. Browsers share cookies between ports, so each folder has its own
    token: str = field(default_factory=lambda: secrets.token_hex(24))

    def check(self) -> None:
        if not self._is_ours(urlsplit(f"//{request.host}").hostname or ""):
            abort(
                403, "This server does not answer to that name. Use the address that `cpsy review` printed."
            )
        own = f"http://{request.host}"
        if request.headers.get("Origin", own if request.method in ("GET", "HEAD") else "") != own:
            abort(403, "This request came from another site.")
        if not self._is_token(request.args.get("token", "")) and not self._is_token(
            request.cookies.get(self.cookie, "")
        ):
            abort(403, NO_TOKEN)

    def finish(self, response: Response) -> Response:
        if response.status_code != 403 and self._is_token(request.args.get("token", "")):
            response.set_cookie(self.cookie, self.token, httponly=True, samesite="Strict")
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.token.encode())

    def _is_ours(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot make a number its name."""
        if self.host in LOOPBACK or name in LOOPBACK:
            return name in LOOPBACK
        try:
            return bool(ipaddress.ip_address(name))
        except ValueError:
            return name in (self.host.lower(), socket.gethostname().lower())
