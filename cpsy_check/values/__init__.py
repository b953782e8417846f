"""Plain data, and how two values are compared."""
