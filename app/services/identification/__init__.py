"""Naming the signer among all customers."""
