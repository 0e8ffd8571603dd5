"""Changing a profile, and how it stands to other customers'."""
