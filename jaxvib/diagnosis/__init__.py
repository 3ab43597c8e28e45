"""Faults from physics: a detector for each kind of component, and one rule from evidence to an assessment."""
