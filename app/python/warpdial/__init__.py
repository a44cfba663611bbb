"""Warpdial's side of a Python process."""
