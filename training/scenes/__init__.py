"""Generated pages, each with the truth about every mark on it."""
