"""Saved analyses: their file format, restoring one, and checking new predictions against it."""
