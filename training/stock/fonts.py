"""The fonts of the Debian packages in `training/fonts.txt`, by what they are used for."""

import functools
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

from training.dice import is_held_out

EM = 48  # Pixels. Everything is set at this size, and scaled where it is used.
HANDS = (
    "breip bwht dancingscript dkg-handwriting ecolier-court femkeklaver humor-sans kiloji kristi rufscript sjfonts "
    "tomsontalks"
)
ICONS = "font-awesome materialdesignicons-webfont symbola"
# The letters of each script, as a range of code points.
SCRIPTS = {
    "latin": (0x61, 0x7A),
    "greek": (0x3B1, 0x3C9),
    "cyrillic": (0x430, 0x44F),
    "hebrew": (0x5D0, 0x5EA),
    "arabic": (0x627, 0x63A),
    "devanagari": (0x915, 0x928),
    "bengali": (0x995, 0x9A8),
    "gujarati": (0xA95, 0xAA8),
    "tamil": (0xBAE, 0xBB5),
    "telugu": (0xC15, 0xC28),
    "thai": (0xE01, 0xE2E),
    "han": (0x4E00, 0x4E01),
    "hangul": (0xAC00, 0xAC01),
}


@dataclass(frozen=True, eq=False)
class Face:
    font: ImageFont.FreeTypeFont
    characters: frozenset[int]

    def writes(self, script: str) -> bool:
        return self.characters.issuperset(SCRIPTS[script])


Faces = dict[str, list[list[Face]]]  # By script, then by package, so that a large family does not crowd out the rest.


def typefaces(held_out: bool) -> Faces:
    listed = (Path(__file__).parents[1] / "fonts.txt").read_text().replace("fonts-", "").split()
    packages = [name for name in listed if name not in f"{HANDS} {ICONS}".split() and is_held_out(name) == held_out]
    found = {
        script: [faces for name in packages if (faces := [face for face in _faces(name) if face.writes(script)])]
        for script in SCRIPTS
    }
    return {script: faces for script, faces in found.items() if faces}


def hands(held_out: bool) -> list[Face]:
    return [face for name in HANDS.split() if is_held_out(name) == held_out for face in _faces(name)[:6]]


def icons() -> list[Face]:
    return [_faces(name)[0] for name in ICONS.split()]


@functools.cache
def _faces(package: str) -> list[Face]:
    files = subprocess.run(["dpkg", "-L", f"fonts-{package}"], capture_output=True, text=True, check=False)
    if files.returncode:
        raise SystemExit(f"fonts-{package} is not installed. Install every package in training/fonts.txt.")
    paths = sorted(path for path in files.stdout.splitlines() if path.endswith((".ttf", ".otf", ".ttc")))
    return [
        Face(ImageFont.truetype(path, EM), frozenset(TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ()))
        for path in paths
    ]
