"""From what happened to verdicts, hints and points."""
