"""Uploaded files to ink."""
