"""Files to pixels and back, within stated limits."""
