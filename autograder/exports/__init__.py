"""The same cases and comparison, packed for a stock Otter or nbgrader (docs/exports.md)."""
