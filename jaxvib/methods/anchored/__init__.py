"""Anchored adaptation: the target's own spectra group its windows, and what survives a change of sensor names them."""
