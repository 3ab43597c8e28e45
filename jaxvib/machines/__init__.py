"""Machines, their components, and the rates at which those show their faults."""
