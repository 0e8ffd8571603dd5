"""One validation, from its files to its record. Start at `validate.py`."""
