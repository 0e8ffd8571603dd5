import numpy as np

from app.evaluation.fitting.sharpening import Hand, Points, sharpened


def test_the_projection_turns_from_what_varies_within_a_hand_to_what_forgers_get_wrong():
    rng = np.random.default_rng(0)

    def hand():
        places, strokes = rng.normal(size=(12, 2)).astype(np.float32), rng.normal(size=(12, 6))

        def signature(errors):
            return Points(places, (strokes + rng.normal(size=strokes.shape) * errors).astype(np.float32))

        genuine = [signature([0.1, 0.1, 0.1, 1, 1, 1]) for _ in range(7)]
        return Hand(genuine, [signature([1, 1, 1, 1, 1, 1]) for _ in range(3)])

    common, start = rng.normal(size=(16, 6)).astype(np.float32), np.eye(6, dtype=np.float32)
    projection = sharpened(start, np.zeros(6, np.float32), common, [[hand() for _ in range(10)]], 0.04)
    sizes = np.linalg.norm(projection, axis=1)
    assert sizes[:3].min() > 1.5 * sizes[3:].max()
