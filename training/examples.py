"""Scanned scenes as the networks' inputs, each with the answer that is wanted."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.page.upright import Pixels
from app.imaging.pen import planes
from app.imaging.pen.planes import CELL, MARGIN, OVERVIEW_AREA, Planes
from training.dice import Dice
from training.scenes import crops, pages
from training.scenes.cards import Card
from training.scenes.scanner import scanned
from training.scenes.sheet import Layer, Sheet
from training.stock import Stock

PATCH_SHAPES = ((96, 256), (96, 256), (128, 192), (144, 336), (192, 256))
# How much each `Layer` counts. Signatures are few of a page's cells, and what matters most.
LAYER_WEIGHTS = np.array([2.0, 1.0, 0.7, 2.0, 0.15], np.float32)
PAGE_ONLY = np.isin(list(Layer), (Layer.PRINT, Layer.FRONT))


class Patch(NamedTuple):
    planes: Planes
    pen: NDArray[np.bool_]  # (1, rows, columns)


class Overview(NamedTuple):
    planes: Planes
    cells: NDArray[np.bool_]  # One plane for each `Layer`.
    way_up: NDArray[np.bool_]  # Whether the page was turned left 0, 1, 2 or 3 times. None is, where it has no way up.
    weights: NDArray[np.float32]  # Of each `Layer`.


def patch(stock: Stock, dice: Dice, shape: tuple[int, int]) -> Patch:
    sheet, blur = crops.patch(stock, dice, *shape), dice.uniform(0.3, 1.0)
    seen = planes.separator_planes(scanned(sheet, dice, blur))
    written = np.maximum(sheet.layers[Layer.SIGNATURE], sheet.layers[Layer.WRITING])
    pen, printed = (cv2.GaussianBlur(layer, (5, 5), blur + 0.15) for layer in (written, sheet.layers[Layer.PRINT]))
    # The pen owns what it covers, over print too, and its own blurred edge.
    is_pen = (pen > 85) | (written > 110) | ((pen > 4) & (pen > printed))
    return Patch(seen, is_pen[None])


def cheque(stock: Stock, dice: Dice) -> Overview:
    if dice.chance(0.17):
        sheet = pages.on_a_page(stock, dice, dice.uniform(480, 620))
        return _overview(sheet, dice, OVERVIEW_AREA["cheque"], dice.choice((0, 0, 1, 2, 3)), readable=False)
    quarters = dice.choice((1, 2, 2, 3)) if dice.chance(0.14) else 0
    sheet = pages.with_margin(stock, dice, dice.uniform(800, 1000))
    return _overview(sheet, dice, OVERVIEW_AREA["cheque"], quarters, readable=not quarters)


def card(stock: Stock, dice: Dice) -> Overview:
    kind = "card" if dice.chance(0.85) else "cheque"  # A card may be sent as a cheque.
    sheet, quarters = Card(stock, dice, 700_000).sheet, dice.randint(1, 3) if dice.chance(0.25) else 0
    has_print = sheet.layers[Layer.PRINT].any()
    return _overview(
        sheet, dice, OVERVIEW_AREA[kind], quarters if has_print else None, readable=not (quarters and has_print)
    )


def crop(stock: Stock, dice: Dice) -> Overview:
    """What is sent as a signature is now and then a whole document."""
    if dice.chance(0.03):
        return _overview(pages.with_margin(stock, dice, 500), dice, OVERVIEW_AREA["signature"], None, readable=True)
    if dice.chance(0.015):
        return _overview(Card(stock, dice, 250_000).sheet, dice, OVERVIEW_AREA["signature"], None, readable=True)
    sheet = crops.crop(stock, dice)
    x, y, width, height = cv2.boundingRect((sheet.layers[: Layer.CORE].max(axis=0) > 70).view(np.uint8))
    if min(width, height) > 8:
        sheet.pixels, sheet.layers = (
            sheet.pixels[y : y + height, x : x + width],
            sheet.layers[:, y : y + height, x : x + width],
        )
    return _overview(sheet, dice, OVERVIEW_AREA["signature"], None, readable=True, askew=0)


def _overview(
    sheet: Sheet, dice: Dice, area: int, quarters: int | None, *, readable: bool, askew: float = 1.2
) -> Overview:
    """`readable` says that the service would look for signatures in this view, and not only for the page."""
    grey = scanned(sheet, dice, dice.uniform(0.2, 0.7))
    size = planes.overview_size(len(grey), grey.shape[1], int(area * dice.scale(0.85, 1.15)))
    views = [planes.reduced(view, size) for view in (grey, *sheet.layers)]
    if askew and dice.chance(0.4):
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), dice.gauss(0, askew), 1)
        views = [
            np.asarray(cv2.warpAffine(view, turn, size, borderMode=cv2.BORDER_REPLICATE), np.uint8) for view in views
        ]
    overview, *layers = (np.ascontiguousarray(np.rot90(view, quarters or 0)) for view in views)
    seen = planes.locator_planes(overview)
    cells = np.stack([_cells(layer, seen.shape[1:]) for layer in layers])
    visible = cv2.dilate(seen[0], np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL] > 0.22
    truth = cells > np.array([20, 20, 22, 127, 127])[:, None, None]
    truth[Layer.PRINT] &= visible
    return Overview(seen, truth, np.arange(4) == quarters, LAYER_WEIGHTS * (readable | PAGE_ONLY))


def _cells(layer: Pixels, shape: tuple[int, ...]) -> Pixels:
    """The most that there is in each of the locator's cells."""
    whole = np.zeros(shape, np.uint8)
    whole[MARGIN : MARGIN + len(layer), MARGIN : MARGIN + layer.shape[1]] = layer
    return np.asarray(cv2.dilate(whole, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL], np.uint8)
