"""What a fork must be able to do. On macOS, some system libraries crash or hang in a forked process."""

import signal
import sys
import threading

import numpy as np

SECONDS = 30


def use_the_libraries() -> None:
    """In a child, which ends at the first sign of trouble. The matrices are large enough to tempt threads."""
    signal.alarm(SECONDS)
    matrix = np.random.default_rng(0).normal(size=(200, 200))
    if not np.allclose(np.linalg.solve(matrix, matrix @ matrix), matrix):
        raise ArithmeticError
    np.linalg.svd(matrix)
    if linalg := sys.modules.get("scipy.linalg"):
        linalg.eigh(matrix @ matrix.T)
    if cluster := sys.modules.get("sklearn.cluster"):
        cluster.KMeans(2, n_init=1).fit(matrix)
    if torch := sys.modules.get("torch"):
        layers = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 3), torch.nn.Flatten(), torch.nn.Linear(7200, 64))
        layers(torch.randn(16, 3, 32, 32)).sum().backward()
    thread = threading.Thread(target=matrix.sum)
    thread.start()
    thread.join()
