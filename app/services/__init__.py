"""One module a use case, each owning its transaction."""
