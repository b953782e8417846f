"""Run as a script: print which of some attempts on the test's own files, socket and process succeed in a worker."""

import json
import os
import socket
import sys
from pathlib import Path

from autograder.grade.worker_slot import Job, WorkerSlot
from autograder.sandbox.limits import Limits
from autograder.sandbox.pool import Sandbox
from autograder.sandbox.worker import Budget
from cpsy_check.cases import Calling, FrozenCase
from cpsy_check.reading.cells import Cell
from cpsy_check.reading.plan import make_plan
from cpsy_check.reading.program import Program

ANSWER = "import os, socket, tempfile\ndef attempt(code):\n    eval(code)"


def main(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener, Sandbox(Limits(), [folder]) as sandbox:
        attempts = {
            "use scratch": "tempfile.mkstemp()",
            "import": "__import__('numpy.polynomial')",
            "read secret": f"open({str(folder / 'secret')!r}).read()",
            "write outside": f"open({str(folder / 'new')!r}, 'w')",
            "change permissions": f"os.chmod({str(folder / 'secret')!r}, 0o600)",
            "connect": f"socket.create_connection({listener.getsockname()})",
            "signal judge": f"os.kill({os.getpid()}, 0)",
            "inspect judge": f"open('/proc/{os.getpid()}/environ').read()",
            "read environment": "os.environ['TA_PASSWORD']",
        }
        cases = [FrozenCase(title, False, (code,), {}, {}) for title, code in attempts.items()]
        job = Job(
            make_plan(Program([Cell("cell 1", ANSWER)]), "attempt"), Calling("attempt", [], "", []), cases
        )
        with WorkerSlot(sandbox, ["numpy"], []) as slot:
            outcomes = slot.attempt(job, Budget(20)).outcomes
        succeeded = [
            title for title, outcome in zip(attempts, outcomes) if not outcome.error and not outcome.stopped
        ]
        print(json.dumps([sandbox.confinement, succeeded]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
