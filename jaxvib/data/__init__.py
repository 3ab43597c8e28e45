"""Recordings, and their way from a file or the simulator to windows."""
