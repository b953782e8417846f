"""From a saved notebook to its statements, its answers and what each answer needs."""
