"""Bearing faults from physics alone: no labels, no training and no JAX."""
