"""The layers that confine a worker (docs/security.md). All but the resource limits are Linux's.

Each is prepared once in the fork server, and gives a function that a new worker calls on itself.
"""

import ctypes
import errno
import fcntl
import os
import resource
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.sandbox.limits import MB, Limits
from autograder.sandbox.readable import carved, library_roots

Layer = Callable[[str], None]  # takes the worker's scratch folder

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS, PR_SET_THP_DISABLE = 1, 36, 38, 41
CAPABILITY_VERSION_3 = 0x20080522
F_SETOWN_EX = 15
SPARE_USER_IDS = range(61184, 65520)  # systemd keeps these for short-lived users
THREADS = 64
DENIED_CALLS = """
    socket socketpair io_uring_setup
    setsid setpgid unshare setns mount setuid setreuid setresuid setfsuid
    ptrace process_vm_readv process_vm_writev pidfd_open pidfd_getfd pidfd_send_signal
    tkill rt_sigqueueinfo rt_tgsigqueueinfo setpriority sched_setscheduler sched_setparam sched_setattr ioprio_set
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat truncate fallocate
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    shmget shmat msgget msgsnd semget mq_open memfd_create add_key request_key keyctl
""".split()  # noqa: SIM905
FCHMODAT2 = 452  # older libseccomp has no name for it

libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int) -> None:
    if libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))):
        raise OSError(ctypes.get_errno(), "prctl failed")


def resource_limits(limits: Limits, own_user: bool, is_linux: bool = True) -> Layer:
    # The kernel counts processes by user, so when the user is shared this only stops a fork bomb.
    tasks = limits.processes + THREADS if own_user else _tasks_of_this_user() + 1024

    def apply(scratch: str) -> None:
        # Relative, and not the address space, of which CUDA builds of torch reserve gigabytes.
        # Elsewhere, memory is only watched.
        memory = {resource.RLIMIT_DATA: _data_size() + limits.memory_mb * MB} if is_linux else {}
        for kind, value in {
            **memory,
            resource.RLIMIT_FSIZE: limits.written_mb * MB,
            resource.RLIMIT_NPROC: tasks,
            resource.RLIMIT_NOFILE: 128,
            resource.RLIMIT_CORE: 0,
        }.items():
            with suppress(ValueError):  # the limit is lower already
                resource.setrlimit(kind, (value, value))
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")  # if memory runs out, the judge survives

    return apply


def _data_size() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize()


def _tasks_of_this_user() -> int:
    everyone = (process.info for process in psutil.process_iter(["uids", "num_threads"]))
    return sum(
        info["num_threads"] or 1 for info in everyone if info["uids"] and info["uids"].real == os.getuid()
    )


def _spare_user() -> int:
    return SPARE_USER_IDS[os.getpid() % len(SPARE_USER_IDS)]


def unprivileged_user(scratch: str) -> None:
    user = _spare_user()
    os.chown(scratch, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    prctl(PR_SET_NO_NEW_PRIVS, 1)


def powerless_root(scratch: str) -> None:
    """For an interpreter that only root can read: still the owner of root's files, but with no other power."""
    os.setresuid(_spare_user(), 0, 0)  # root is exempt from the limit on processes
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    if libc.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capset failed")


def landlock(secrets: Sequence[Path], library: Path | None = None) -> Layer:
    """Files outside the libraries and the scratch folder, TCP, and signals to other processes."""
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False).add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    for root in library_roots(library):
        if root.is_dir():
            rules.add_path_rule(root, access=AccessFs.READ_DIR)
        rules.add_path_rule(*carved(root, secrets), access=AccessFs.READ_FILE | AccessFs.EXECUTE)
    return lambda scratch: rules.allow_read_write(scratch).allow_read(f"/proc/{os.getpid()}").apply()


def seccomp() -> Layer:
    """All sockets, ways to reach or outlive other processes, and changes to files that Landlock does not see."""
    import pyseccomp as calls

    deny, rules = calls.ERRNO(errno.EPERM), calls.SyscallFilter(calls.ALLOW)
    for name in DENIED_CALLS:
        with suppress(ValueError):  # not on this architecture
            rules.add_rule(deny, name)
    with suppress(OSError):
        rules.add_rule(deny, FCHMODAT2)
    for name in ("prlimit64", "sched_setaffinity"):
        rules.add_rule(deny, name, calls.Arg(0, calls.NE, 0))
    for command in (fcntl.F_SETOWN, F_SETOWN_EX):  # these send signals too
        rules.add_rule(deny, "fcntl", calls.Arg(1, calls.MASKED_EQ, 0xFFFFFFFF, command))

    def apply(scratch: str) -> None:
        for name in ("kill", "tgkill"):
            rules.add_rule(deny, name, calls.Arg(0, calls.NE, os.getpid()))
        rules.load()

    return apply
