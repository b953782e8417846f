"""The staff's half of the engine: release, grade and audit a course. It names no exercise."""

from autograder import _old_paths  # noqa: F401
