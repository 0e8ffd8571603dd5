"""Ink to evidence: Manhattan D, stroke distance, copies and gallery search."""
