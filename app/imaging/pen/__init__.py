"""Telling pen from print, and finding the signatures on a document."""
