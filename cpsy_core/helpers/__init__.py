"""Code that the notebooks are given: models, training loops and stimuli, by topic."""
