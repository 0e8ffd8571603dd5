"""The demonstration, on generated signatures."""
