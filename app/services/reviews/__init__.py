"""The queue of validations that a person must look at."""
