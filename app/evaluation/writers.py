"""Labelled signatures to measure on, read by the same pipeline as the service's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from app.domain.errors import Invalid
from app.domain.profiles.specimen import Specimen
from app.domain.terms import Label
from app.imaging.ink import Finding, Ink, Reading, UnusableImage
from app.imaging.pipeline import extract

_LABELS: tuple[Label, ...] = ("genuine", "forged")


class Signature(NamedTuple):
    specimen: Specimen
    findings: tuple[Finding, ...] = ()


class Unusable(NamedTuple):
    file: str
    label: Label
    cause: str


@dataclass(frozen=True, eq=False)
class Writer:
    set: str
    name: str
    genuine: Sequence[Signature]
    forged: Sequence[Signature]
    unusable: Sequence[Unusable] = ()

    @classmethod
    def of(cls, set_name: str, name: str, genuine: Iterable[Ink], forged: Iterable[Ink]) -> Writer:
        own, imitated = ([Signature(Specimen.of(ink)) for ink in inks] for inks in (genuine, forged))
        return cls(set_name, name, own, imitated)

    def only(self, drawn: bool) -> Writer:
        """With just the signatures that a pad drew, or just the others."""
        genuine, forged = ([one for one in side if one.specimen.drawn == drawn] for side in (self.genuine, self.forged))
        return replace(self, genuine=genuine, forged=forged)


def find_writers(root: Path) -> list[Path]:
    """The folders `root/<writer>` or `root/<set>/<writer>` that hold `genuine`. A writer's set is its parent."""
    root = root.resolve()
    labelled = (path for depth in ("*", "*/*") for label in _LABELS for path in root.glob(f"{depth}/{label}"))
    folders = sorted({path.parent for path in labelled if path.is_dir() and not _hidden(path.relative_to(root))})
    if not folders:
        layout = "<writer>/genuine and <writer>/forged, or a folder of such sets"
        raise Invalid("no_writers", f"{root} holds no writers. It must hold {layout}.")
    for folder in folders:
        if not _files(folder / "genuine"):
            raise Invalid("no_genuine", f"{folder} has no images in a folder named genuine.")
    return folders


def read_writer(folder: Path) -> Writer:
    """Files are taken in the order of their names, so the first genuine ones are the references."""
    signatures: dict[Label, list[Signature]] = {label: [] for label in _LABELS}
    unusable = []
    for label in _LABELS:
        for path in _files(folder / label):
            try:
                found = extract(path.read_bytes(), Reading()).signatures[0]
                signatures[label].append(Signature(Specimen.of(found.ink), found.findings))
            except UnusableImage as error:
                unusable.append(Unusable(path.relative_to(folder.parents[1]).as_posix(), label, str(error)))
    return Writer(folder.parent.name, folder.name, signatures["genuine"], signatures["forged"], unusable)


def by_set(writers: Iterable[Writer]) -> dict[str, list[Writer]]:
    sets: dict[str, list[Writer]] = {}
    for writer in writers:
        sets.setdefault(writer.set, []).append(writer)
    return sets


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.is_file() and not _hidden(Path(path.name)))


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") or part.lower() in ("thumbs.db", "desktop.ini", "__macosx") for part in path.parts)
