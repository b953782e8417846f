"""Probes, which run in workers only. Each is sent as text, so it cannot import from `autograder`."""
