"""The job queue, on each database."""
