"""Countersign: handwritten-signature verification for banks."""
