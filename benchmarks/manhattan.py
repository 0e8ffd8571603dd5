"""Exact Manhattan D beside other ways of computing it, on pairs of one writer's signatures.

    uv run python -m benchmarks.manhattan DIR

DIR holds <writer>/{genuine,forged}/ folders, at any depth. Every contender starts from the same two 300 dpi
bitmaps and aligns them itself.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import directed_hausdorff

from app.imaging.ink import Reading
from app.imaging.pipeline import extract
from app.matching.manhattan import distance
from app.matching.pattern import Pattern
from benchmarks.ring_search import ring_distance

PAIRS = 200


def at_300_dpi(path):
    ink = extract(path.read_bytes(), Reading()).signatures[0].ink
    points = Pattern.centred(ink.pixels, ink.dpi).points()
    points -= points.min(axis=0)
    pixels = np.zeros(points.max(axis=0)[::-1] + 1, bool)
    pixels[points[:, 1], points[:, 0]] = True
    return pixels


def centre(pixels):
    moments = cv2.moments(pixels.view(np.uint8))
    count = int(moments["m00"])
    return np.array([(2 * int(moments[name]) + count) // (2 * count) for name in ("m01", "m10")])


def aligned(a, b):
    centres = [centre(a), centre(b)]
    origin = np.maximum(*centres)
    shape = origin + np.maximum(a.shape - centres[0], b.shape - centres[1])
    canvases = np.zeros((2, *shape), bool)
    for canvas, pixels, (y, x) in zip(canvases, (a, b), origin - centres, strict=True):
        canvas[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
    return canvases


def ours(a, b):
    return distance(Pattern.centred(a), Pattern.centred(b))


def opencv(a, b):
    a, b = aligned(a, b)
    return max(
        int(cv2.minMaxLoc(cv2.distanceTransform((~target).view(np.uint8), cv2.DIST_L1, 3), source.view(np.uint8))[1])
        for source, target in ((a, b), (b, a))
    )


def scipy_euclidean(a, b):
    a, b = (cv2.findNonZero(pixels.view(np.uint8)).reshape(-1, 2) - centre(pixels)[::-1] for pixels in (a, b))
    return max(directed_hausdorff(a, b)[0], directed_hausdorff(b, a)[0])


def paper(a, b):
    return ring_distance(*aligned(a, b))


def timed(contender, pairs):
    """Microseconds of CPU a pair, the best of three rounds, and the answers."""
    rounds = []
    for _ in range(3):
        start = time.process_time()
        answers = [contender(*pair) for pair in pairs]
        rounds.append(time.process_time() - start)
    return 1e6 * min(rounds) / len(pairs), answers


def main(folder):
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    writers = sorted(path.parent for path in folder.rglob("genuine"))
    chosen = (rng.choice(sorted(writer.glob("*/*")), 2, replace=False) for writer in rng.choice(writers, PAIRS))
    pairs = [[at_300_dpi(path) for path in paths] for paths in chosen]
    own, exact = timed(ours, pairs)
    rows = {
        "Countersign": own,
        "Countersign, already centred": timed(distance, [[Pattern.centred(p) for p in pair] for pair in pairs])[0],
        "SciPy directed_hausdorff (Euclidean)": timed(scipy_euclidean, pairs)[0],
    }
    for name, contender in (("OpenCV L1 distance transforms", opencv), ("The paper's per-pixel search", paper)):
        rows[name], answers = timed(contender, pairs)
        assert answers == exact, f"{name} disagrees"
    print(f"| {PAIRS} pairs, median D {np.median(exact):.0f} | µs a pair | × Countersign |\n|---|---:|---:|")
    for name, cost in rows.items():
        print(f"| {name} | {cost:,.0f} | {cost / own:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
