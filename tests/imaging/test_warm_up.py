import subprocess
import sys

# A process of its own, since other tests have already loaded the kernels into this one.
SCRIPT = """
from numba.core.event import install_recorder
from PIL import ImageDraw

from app.synthetic.cheques import cheque, clearing_image
from app.imaging.pipeline import warm_up
from tests.imaging.specimens import in_colour, on_paper, read, saved, signature

page, front = on_paper(signature()), cheque([signature()], 0)
ImageDraw.Draw(page).line((0, 200, page.width, 203), 0, 2)
warm_up()
with install_recorder("numba:compiler_lock") as loads:
    read(page)
    read(saved(in_colour(page, "navy", "ivory").reduce(2), "JPEG"))
    read(saved(page, "TIFF", dpi=(204, 98)))
    read(saved(front, "JPEG"), document="cheque")
    read(clearing_image(front), document="cheque")
print(len(loads.buffer))
"""


def test_after_warming_up_no_file_makes_a_kernel_compile_or_load() -> None:
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).strip() == "0"
