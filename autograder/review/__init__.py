"""`cpsy review`: the marking page."""
