"""What the commands do: the steps in order, and no rules of their own."""
