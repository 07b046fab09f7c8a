"""Let a cell that imports `google.colab` go on to its other imports and definitions."""

import dis
import sys
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any


class _Idle(ModuleType):
    """A module in which every name exists and every call does nothing."""

    __path__: list[str] = []  # noqa: RUF012

    def __getattr__(self, name: str) -> "_Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **options: Any) -> dict[str, Any]:
        return {}


def _is_asking() -> bool:
    """Whether the notebook only wants to know if it is on Colab. It must then be told no."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals.get("__name__", "").startswith("importlib._bootstrap"):
        frame = frame.f_back
    if (
        frame
        and frame.f_back
        and frame.f_back.f_globals.get("__name__") == "IPython.core.extensions"
    ):
        return False  # %load_ext google.colab.data_table
    if frame is None or frame.f_code.co_code[frame.f_lasti] != dis.opmap["IMPORT_NAME"]:
        return True
    guarded = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
    return any(entry.start <= frame.f_lasti < entry.end for entry in guarded)


class ColabFinder:
    def find_spec(self, name: str, *args: Any) -> Any:
        if (name == "google" or f"{name}.".startswith("google.colab.")) and not _is_asking():
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: Any) -> ModuleType | None:
        return None if spec.name == "google" else _Idle(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
