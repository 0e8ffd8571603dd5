"""Profiles and Fix, mandates, decision policy and errors. No I/O."""
