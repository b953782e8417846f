"""From one student's work to one result record, and the same for a class."""
