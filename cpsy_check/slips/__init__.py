"""Look for a small edit of a student's own code that makes it pass, to point at its line."""
