"""Start the zygote when it is first needed, and ask it for sandboxes."""

import math
import os
import pickle
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from autograder.course import Course
from autograder.errors import USE_LINUX, CourseError, GraderError
from autograder.limits import MB
from autograder.sandbox import wire
from autograder.sandbox.folders import Folders
from autograder.sandbox.kernel.commands import link_shell
from autograder.sandbox.kernel.installers import installers_folder, write_installers
from autograder.sandbox.policy import Policy, editable_packages, import_path, readable_paths
from autograder.sandbox.session import NotConfinedError, Session

ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "USER": "student",
    "SHELL": "/bin/bash",
    "GIT_CONFIG_NOSYSTEM": "1",
    "PIP_NO_INDEX": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs gives the same results in one process
    "NBGRADER_EXECUTION": "autograde",
    # One thread and one hash seed make a mark the same on every run.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "CUDA_VISIBLE_DEVICES": "",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # fewer, larger pages make each fork cheaper
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TZ")


class NoSandboxError(CourseError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        super().__init__(
            f"This system offers no sandbox ({cause}), so no student code was run. It needs Linux "
            f"5.13 or later with Landlock enabled, and libseccomp. {USE_LINUX} To run students' "
            "code with all of your own rights instead, pass --no-sandbox to `probbook grade`, or "
            "set c.Probbook.sandbox = False."
        )


def _link_editable_packages(folder: Path) -> Path:
    """A Python that a notebook starts could not find them, as it may not list the checkout."""
    folder.mkdir()
    for package in editable_packages():
        with suppress(FileExistsError):
            (folder / package.name).symlink_to(package)
    return folder


class Launcher:
    """Forked workers share one launcher, so start it before forking them."""

    def __init__(
        self,
        course: Course,
        modules: Iterable[str],
        *,
        trusted: bool = False,
        deadline: float = math.inf,
    ) -> None:
        """`trusted` is for staff's own code, which may run even where there is no sandbox.

        At the `deadline`, by the monotonic clock, a notebook keeps what it has and runs no more.
        """
        self.course, self.modules, self.trusted = course, sorted(modules), trusted
        self.confined, self.unprivileged = course.settings.sandbox, False
        self.deadline = deadline
        self.zygote: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.zygote is not None:
            self.zygote.communicate()
            self.control.close()
            self.zygote = None

    def start(self) -> None:
        if self.zygote is not None:
            return
        if not hasattr(os, "fork"):
            raise CourseError(f"Notebooks are run by forking, which Windows cannot do. {USE_LINUX}")
        try:
            self._start_zygote()
            with self.folders() as folders:
                self.session(folders).close()
        except NotConfinedError as error:
            self.__exit__()
            if self.unprivileged:
                cause = f"Landlock is missing, and an unprivileged user cannot stand in: {error}"
                raise NoSandboxError(cause) from error
            is_root = sys.platform == "linux" and os.geteuid() == 0
            if not (self.confined and (self.trusted or is_root)):
                raise NoSandboxError(str(error)) from error
            self.confined, self.unprivileged = False, not self.trusted
            self.start()

    def _start_zygote(self) -> None:
        course, settings = self.course, self.course.settings
        self.scratch = Path(tempfile.mkdtemp(prefix="probbook-")).resolve()
        if self.unprivileged:
            self.scratch.chmod(0o711)  # the way to each sandbox's own folder
        write_installers(installers := installers_folder(self.scratch))
        link_shell(installers)
        links = _link_editable_packages(self.scratch / "packages")
        extra = [course.home / Path(path).expanduser() for path in settings.readable]
        closed = [course.home, course.root, Path.home()]
        self.policy = Policy(
            confined=self.confined,
            readable=[
                installers,
                links,
                *readable_paths(extra, closed, [*course.private_folders(), self.scratch]),
            ],
            memory_bytes=settings.memory_mb * MB,
            disk_bytes=settings.disk_mb * MB,
            processes=settings.processes,
            unprivileged=self.unprivileged,
            closed=[course.home, course.root, *course.private_folders()],
            deadline=self.deadline,
        )
        environment = {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **ENVIRONMENT,
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": os.pathsep.join([*import_path(), str(links)]),
            "HOME": str(self.scratch),
            "MPLCONFIGDIR": str(course.state / "matplotlib"),  # keeps the font list between runs
            **settings.environment,
        }
        for name in ("PATH", "PYTHONPATH"):
            environment[name] = f"{installers}{os.pathsep}{environment[name]}"
        self.control, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        with theirs:
            self.zygote = subprocess.Popen(
                [sys.executable, "-P", "-c", "from autograder.sandbox.zygote import main; main()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
                cwd=self.scratch,
                start_new_session=True,  # so that it outlives a killed grader, and cleans up
            )
            assert self.zygote.stdin is not None
            pickle.dump(
                (theirs.fileno(), self.policy, self.modules, self.scratch), self.zygote.stdin
            )
            self.zygote.stdin.flush()
        while not select.select([self.control], [], [], 0.2)[0]:
            if self.zygote.poll() is not None and not select.select([self.control], [], [], 0)[0]:
                raise CourseError("The process that runs notebooks ended as it started; see above.")
        if failure := wire.decode(self.control.recv(8192)).get("unconfined"):
            raise NotConfinedError(failure)

    @contextmanager
    def folders(self) -> Iterator[Folders]:
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as name:
            (folders := Folders(Path(name))).create()
            yield folders

    def session(self, folders: Folders, *, exact: bool = False) -> Session:
        try:
            return Session(self.control, folders, self.policy, exact=exact)
        except OSError as error:
            raise GraderError(f"a sandbox could not be started: {error}") from error
