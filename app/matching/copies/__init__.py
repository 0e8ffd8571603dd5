"""Is this the same stroke of the pen again? A hand never repeats itself as closely as a scanner or an editor does."""

from app.matching.copies.landmarks import landmarks_of
from app.matching.copies.search import Earlier, find_original
from app.matching.copies.shared_print import without_shared_print

VERSION = "copies-1"  # Raise it when the landmarks change.

__all__ = ["VERSION", "Earlier", "find_original", "landmarks_of", "without_shared_print"]
