"""Particle sets, their ghosts, and neighbour search."""
