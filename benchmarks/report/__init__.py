"""Makes the tables of docs/performance.md and the README's chart from the recorded runs."""
