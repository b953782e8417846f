"""Helpers for the probes and measures of checks files (docs/authoring.md)."""
