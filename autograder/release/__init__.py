"""From a course to what is handed out: starters, public checks, the students' wheel and bundles."""
