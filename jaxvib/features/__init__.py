"""The one front end: speed, windows, spectra and levels. It needs no JAX, and time is the last axis."""
