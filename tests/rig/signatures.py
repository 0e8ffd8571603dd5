"""Generated signatures as the files that a bank would send."""

import io
import zipfile
from functools import lru_cache

from app.imaging.files.png import to_png
from app.synthetic.cheques import cheque, clearing_image
from app.synthetic.signatures import DPI, Signer


@lru_cache(2000)
def genuine(signer, number, drift=0.0):
    return to_png(Signer(signer).genuine(number, drift), DPI)


@lru_cache(500)
def forgery(signer, number=0, error=3.0, forger=0):
    """By default a poor one, which no calibration lets through."""
    return to_png(Signer(signer).forgery(number, error, forger), DPI)


def card(signer, count=4):
    return [genuine(signer, number) for number in range(count)]


@lru_cache(100)
def clearing_cheque(*signers, number=10, design=1):
    return clearing_image(cheque([Signer(signer).genuine(number) for signer in signers], design))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def zip_batch(items):
    """From (account, image), each with any amount after it."""
    rows = [
        f"{account},{number}.png,{''.join(amount) or '10.00'},USD,T{number}"
        for number, (account, _, *amount) in enumerate(items)
    ]
    manifest = "\n".join(["account,image,amount,currency,transaction_id", *rows])
    return zipped({"manifest.csv": manifest} | {f"{number}.png": item[1] for number, item in enumerate(items)})
