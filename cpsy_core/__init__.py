"""This course's library for students: data, plots and given helpers. It holds no answers."""

from cpsy_core import _old_paths  # noqa: F401

__version__ = "0.2.0"
