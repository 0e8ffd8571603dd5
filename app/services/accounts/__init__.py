"""Enrolling people, opening and closing accounts, and reading both."""
