"""What a student's notebook shows: `grader.check`, the closing check, and notes on unfinished stubs."""
