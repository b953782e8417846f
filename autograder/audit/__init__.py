"""Tests of the tests: the grading path, run on answers whose right grade is known."""
