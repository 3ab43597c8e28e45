"""Vibration fault diagnosis across sensors, loads and machines."""
