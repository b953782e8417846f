"""Paper quizzes on each student's own code."""
