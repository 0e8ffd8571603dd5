"""The compute pool, and its memory."""
