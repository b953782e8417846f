"""Stop code that runs in this very process, as the grader would stop it in a worker."""

import _thread
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

BY_THE_STUDENT = "was still running when you pressed Stop"


class Stopped(KeyboardInterrupt):
    """The text follows the exercise's name."""


def timed_out(seconds: float) -> str:
    return f"timed out: it was still running after {seconds:g} s"


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises Stopped at the limit, or when the student presses Stop. Only the main thread can be stopped."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    is_over, is_late = threading.Event(), threading.Event()

    def wait() -> None:
        pause = seconds
        while not is_over.wait(pause):  # again and again, since the code may catch it
            is_late.set()
            pause = 0.2
            if hasattr(signal, "pthread_kill"):  # which also ends a sleep
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            else:
                _thread.interrupt_main()

    def stop(*_: object) -> None:
        if not is_over.is_set():
            raise Stopped(timed_out(seconds) if is_late.is_set() else BY_THE_STUDENT)

    before, timer = signal.signal(signal.SIGINT, stop), threading.Thread(target=wait, daemon=True)
    timer.start()
    try:
        yield
    finally:
        is_over.set()
        timer.join()
        signal.signal(signal.SIGINT, before)
