"""A night's cheques: taking in the file, clearing each item, and the results."""
