"""Wiring an installation together, and what it does between requests."""
