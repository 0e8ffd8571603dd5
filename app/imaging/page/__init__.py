"""The upright page, the sheet of paper on it, and its resolution."""
