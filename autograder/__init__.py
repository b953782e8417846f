"""The staff engine: release, grade and audit a course. It names no exercise."""
