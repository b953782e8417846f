"""The students' library: data, plots and the public checks. It holds no answers."""

__version__ = "0.1.0"
