"""What scanners, phones, faxes and Group 4 do to a sheet."""

import functools

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.page.upright import Pixels, to_grey
from training.dice import Dice
from training.scenes.sheet import Sheet
from training.stock.masks import Mask

NOISE_SIDE = 1800  # Pixels: more than any sheet's.


def scanned(sheet: Sheet, dice: Dice, blur: float) -> Pixels:
    """Grey or in colour, as the sheet is, or else bitonal."""
    pixels = sheet.pixels if sheet.coloured else sheet.pixels[..., 0]
    if dice.chance(0.2):
        pixels = _dusty(pixels, dice)
    pixels = np.asarray(cv2.GaussianBlur(pixels, (5, 5), blur), np.uint8)
    if dice.chance(0.55):
        return _bitonal(to_grey(pixels), dice)
    if dice.chance(0.15):
        pixels = to_grey(pixels)
    if dice.chance(0.4):
        light = dice.arrays().uniform(dice.uniform(0.35, 0.9), 1, (2, dice.randint(2, 5))) * 255
        shade = cv2.resize(light.astype(np.uint8), pixels.shape[1::-1])
        pixels = np.asarray(
            cv2.multiply(pixels, cv2.merge([shade] * (pixels.size // shade.size)), scale=1 / 255), np.uint8
        )
    if dice.chance(0.25):  # Many scanners stretch the contrast.
        pixels = np.asarray(cv2.addWeighted(pixels, dice.uniform(1.1, 1.6), pixels, 0, -dice.uniform(20, 90)), np.uint8)
    pixels = _grainy(pixels, dice, dice.scale(0.5, 9))
    if sheet.coloured and dice.chance(0.6):
        jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, dice.randint(35, 95)))[1]
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED), np.uint8)
    return pixels


def mottle(mask: Mask, dice: Dice, depth: float, coarse: int) -> Mask:
    """Paler in patches, by up to `depth`."""
    noise = _noise(dice, mask.shape, 1 + coarse)
    kept = cv2.convertScaleAbs(noise, alpha=1.6 * depth, beta=255 * (1 - depth))
    return np.asarray(cv2.multiply(mask, kept, scale=1 / 255), np.uint8)


def _bitonal(grey: Pixels, dice: Dice) -> Pixels:
    """Cut at a share of the paper's brightness nearby, as cheque scanners do, or of the whole page's."""
    if dice.chance(0.7):
        window = dice.choice((5, 7, 11, 21))
        paper = np.asarray(cv2.blur(cv2.dilate(grey, np.ones((window, window), np.uint8)), (15, 15)), np.uint8)
    else:
        paper = np.full_like(grey, np.percentile(grey[::7, ::7], 80))
    fax, size = dice.chance(0.08), grey.shape[::-1]
    if dice.chance(0.7):
        grey = _grainy(grey, dice, dice.scale(1, 11))
    page = cv2.compare(grey, cv2.convertScaleAbs(paper, alpha=dice.uniform(0.52, 0.84)), cv2.CMP_GT)
    if fax:
        coarse = cv2.resize(page, (size[0], size[1] // 2), interpolation=cv2.INTER_AREA)
        page = cv2.resize(cv2.compare(coarse, np.full_like(coarse, dice.choice((100, 200))), cv2.CMP_GT), size)
    elif dice.chance(0.4):  # Scanned more finely, or askew, and then resampled.
        page = cv2.GaussianBlur(page, (3, 3), dice.uniform(0.4, 0.7))
    return np.asarray(page, np.uint8)


def _grainy(pixels: Pixels, dice: Dice, deviation: float) -> Pixels:
    noise = _noise(dice, pixels.shape, 0)
    noise = (
        noise if pixels.ndim == 2 else np.asarray(cv2.merge([noise, _noise(dice, pixels.shape, 0), noise]), np.uint8)
    )
    return np.asarray(cv2.addWeighted(pixels, 1, noise, deviation / 40, -128 * deviation / 40), np.uint8)


def _dusty(pixels: Pixels, dice: Dice) -> Pixels:
    pixels, (height, width) = pixels.copy(), pixels.shape[:2]
    for _ in range(int(dice.scale(1, 20) * height * width / 20_000)):
        x, y, side = dice.randrange(width), dice.randrange(height), dice.choice((1, 1, 2, 2, 3))
        pixels[y : y + side, x : x + dice.randint(1, side + 1)] = 30
    return pixels


def _noise(dice: Dice, shape: tuple[int, ...], grain: int) -> NDArray[np.uint8]:
    bank = _noise_banks()[grain]
    if max(shape) > NOISE_SIDE:
        return np.asarray(cv2.resize(bank, shape[1::-1]), np.uint8)
    top, left = dice.randint(0, NOISE_SIDE - shape[0]), dice.randint(0, NOISE_SIDE - shape[1])
    return bank[top : top + shape[0], left : left + shape[1]]


@functools.cache
def _noise_banks() -> list[NDArray[np.uint8]]:
    """Fine, middling and coarse, about 128 with a deviation of 40."""
    white = np.random.default_rng(0).standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32)
    blurred = (cv2.GaussianBlur(white, (0, 0), blur) for blur in (0.5, 1.5, 7))
    return [(128 + 40 * bank / bank.std()).clip(0, 255).astype(np.uint8) for bank in blurred]
