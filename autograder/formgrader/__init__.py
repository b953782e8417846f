"""nbgrader's Formgrader, as a page onto the gradebook."""
