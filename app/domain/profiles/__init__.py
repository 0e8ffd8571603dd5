"""A signatory's samples, and all that is derived from them."""
