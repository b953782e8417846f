"""Submissions from Canvas's API, and grades back to it."""
