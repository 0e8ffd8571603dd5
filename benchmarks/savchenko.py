"""Savchenko's experiments with directed enumeration, beside the published figures.

    uv run python -m benchmarks.savchenko [FOLDER]

FOLDER holds one folder of images for each class, such as one for each person's face.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from app.matching.search.directed import Enumeration, Plan, discriminations

SIDE, REFERENCES, QUERIES = 20, 5000, 200
PUBLISHED = {
    "Rectangles": {"l1": (51, 92.5), "kl": (31, 99.5)},
    "Faces": {"l1": (23, 98.5), "kl": (32, 95.5)},
}
PLANS = {
    "Random scan with stopping": Plan(4, 3, guide="random"),
    "The paper's: Burg, N 128, M 80": Plan(),
    "Best distance so far, N 128, M 80": Plan(guide="best"),
    "All checks so far, N 8, M 4, giving up at 10%": Plan(8, 4, guide="all", budget=0.1),
}


class Queries(NamedTuple):
    images: np.ndarray
    classes: np.ndarray


def rectangles(rng):
    """The paper gives no counts, sizes or noise levels, so these are ours, set to make l1 about as hard."""
    references = np.empty((REFERENCES, SIDE, SIDE), np.uint8)
    for image in references:
        image[:] = rng.integers(256)
        for _ in range(rng.integers(5, 9)):
            (x, y), (width, height) = rng.integers(0, SIDE - 3, 2), rng.integers(4, 14, 2)
            image[y : y + height, x : x + width] = rng.integers(256)
    references = references.reshape(REFERENCES, -1)

    def queries():
        originals = rng.integers(REFERENCES, size=QUERIES)
        darkened = references[originals] * rng.uniform(0.83, 0.97, (QUERIES, 1))
        noise = np.where(rng.random(darkened.shape) < 0.1, rng.uniform(0.5, 1.5, darkened.shape), 1)
        return Queries((darkened * noise).clip(0, 255).astype(np.uint8), originals)

    return Queries(references, np.arange(REFERENCES)), queries(), queries()


def photographs(folder):
    """Of each class, 6 in 10 are references, 1 sets the threshold, and 3 are the test."""
    parts = [([], []) for _ in range(3)]
    for label, person in enumerate(sorted(path for path in folder.iterdir() if path.is_dir())):
        for number, path in enumerate(sorted(person.iterdir())):
            images, classes = parts[(0, 0, 2, 0, 1, 0, 2, 0, 0, 2)[number % 10]]
            images.append(np.asarray(Image.open(path).convert("L").resize((SIDE, SIDE), Image.Resampling.BOX)).ravel())
            classes.append(label)
    return [Queries(np.array(images), np.array(classes)) for images, classes in parts]


def threshold_for(references, tuning, measure):
    """The largest at which stopping early would cost the tuning queries at most half a point of accuracy."""
    rho = discriminations(tuning.images, references.images, measure)
    right = references.classes[:, None] == tuning.classes
    nearest = rho == rho.min(axis=0)

    def accuracy(threshold):
        stops = (rho < threshold) | nearest
        return np.mean((stops & right).sum(axis=0) / stops.sum(axis=0))

    return max(t for t in np.quantile(rho.min(axis=0), np.linspace(0, 1, 41)) if accuracy(t) >= accuracy(0) - 0.005)


def experiment(title, references, tuning, test):
    count = len(references.images)
    print(f"\n{title}: {count} references, {len(test.images)} queries\n")
    print(
        "| Measure | Search | Checked, % | Right, % | No match, % | Checked if matched, % | Queries by tenth checked |"
    )
    print("|---|---|---:|---:|---:|---:|---|")
    for measure in ("l1", "kl"):
        enumeration, threshold = Enumeration(references.images, measure), threshold_for(references, tuning, measure)
        nearest = discriminations(test.images, references.images, measure).argmin(axis=0)
        print("| {} | Published | {} | {} | | | |".format(measure, *PUBLISHED[title][measure]))
        print(
            f"| {measure} | Full scan | 100 | {100 * np.mean(references.classes[nearest] == test.classes):.1f} | | | |"
        )
        for name, plan in PLANS.items():
            rng = np.random.default_rng(0)
            plan = Plan(32, 31, guide="random") if plan.guide == "random" and count > 1000 else plan
            searches = [enumeration.search(image, threshold, rng, plan) for image in test.images]
            shares, matched = np.array([(100 * len(s.checked) / count, s.matched) for s in searches]).T
            right = np.mean(references.classes[[search.checked[0] for search in searches]] == test.classes)
            histogram = " ".join(map(str, np.histogram(shares, 10, (0, 100))[0]))
            figures = shares.mean(), 100 * right, 100 - 100 * matched.mean(), shares[matched > 0].mean()
            print(f"| {measure} | {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} | {histogram} |")


if __name__ == "__main__":
    experiment("Rectangles", *rectangles(np.random.default_rng(0)))
    if len(sys.argv) > 1:
        experiment("Faces", *photographs(Path(sys.argv[1])))
