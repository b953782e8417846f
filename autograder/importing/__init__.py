"""Read the masters of Otter Assign and nbgrader."""
