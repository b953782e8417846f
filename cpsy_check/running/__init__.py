"""Run an answer and record what happened, in a notebook or in a worker."""
