"""The places that one sandbox may write. The folder that holds them is closed to it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def temporary(self) -> Path:
        return self.root / "tmp"

    @property
    def refusals(self) -> Path:
        return self.root / "refusals"

    @property
    def writable(self) -> list[Path]:
        return [self.work, self.home, self.temporary]

    def create(self) -> None:
        for folder in self.writable:
            folder.mkdir()
        self.refusals.touch()
