"""The local compute pool, and the job queue."""
