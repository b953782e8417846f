"""The Gradescope bundle: what goes into it, and what runs inside it."""
