"""Accounts and labelled signatures, in and out in bulk."""
