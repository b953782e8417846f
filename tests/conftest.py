"""Settings for all tests, the rule for tests that need real data, and a mock host for downloads."""

import functools
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock
from urllib.parse import urlsplit

import hypothesis
import pytest

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

# Before NumPy, torch or matplotlib is imported. Child processes inherit these.
os.environ["MPLBACKEND"] = "Agg"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"
# Tests ask no outside host for data files, unless you say so with CPSY_DOWNLOAD=1.
os.environ.setdefault("CPSY_DOWNLOAD", "0")
# Expected results are those of the default data.
for variable in ("CPSY_SIMULATED", "CPSY_RECORDINGS", "CPSY_LECTURE_DATA"):
    os.environ.pop(variable, None)


@functools.cache
def why_no_real_data():
    from cpsy_core.data import DataUnavailable
    from cpsy_core.data.__main__ import fetch_all

    try:
        fetch_all()
    except DataUnavailable as error:
        return str(error).splitlines()[0]
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and (cause := why_no_real_data()):
        reason = f"Needs real data. {cause} Set CPSY_DATA, or run `python -m cpsy_core.data` once."
        if os.environ.get("CPSY_REQUIRE_DATA") == "1":
            pytest.fail(f"CPSY_REQUIRE_DATA=1 allows no skip. {reason}", pytrace=False)
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def _restore_environment():
    """`data.use_simulated()` sets a variable, which must not reach the next test."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """A machine with no data, no downloads and no citation printed yet. Gives the cache's folder."""
    from cpsy_core.data.credit import say_once

    say_once.cache_clear()
    monkeypatch.delenv("CPSY_DATA", raising=False)
    monkeypatch.setenv("CPSY_DOWNLOAD", "0")
    monkeypatch.setenv("CPSY_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class MockHostHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        status, body = self.server.replies.get(urlsplit(self.path).path, (404, b"Not found"))
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@pytest.fixture
def mock_host(empty_cache, monkeypatch):
    """A loopback server at `.address`, with downloads on. It answers `.replies[path] = (status, body)`."""
    monkeypatch.setenv("CPSY_DOWNLOAD", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), MockHostHandler) as host:
        host.address = f"http://127.0.0.1:{host.server_port}"
        host.replies, host.headers, host.requests = {}, {}, []
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()


@pytest.fixture
def browser():
    """Headless Chromium, which can reach only this machine."""
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("No Chromium is on the PATH.")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback], timeout=0)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_default_timeout(60_000)
    return page
