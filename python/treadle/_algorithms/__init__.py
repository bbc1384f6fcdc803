"""Snippets, Sources, Sinks and operators, and the algorithms that NumPy has no name for."""
