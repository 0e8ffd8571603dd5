"""Bytes to clean ink: decode, binarise, remove print, locate, judge quality."""
