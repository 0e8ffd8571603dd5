"""The REST API: routes, uploads, authentication and problem responses."""
