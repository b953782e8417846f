"""A class's grades for one assignment: stored results, manual marks and lateness."""
