"""Confined worker processes, the only place where student code runs."""
