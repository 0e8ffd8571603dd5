"""Legal holds and erasure."""
