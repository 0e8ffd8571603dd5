"""A night's cheques: the batch and its items, and which of them people look at."""
