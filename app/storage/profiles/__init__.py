"""Derived profiles: their stored form, their cache and the index of all of them."""
