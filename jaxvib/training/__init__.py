"""The one trainer of every gradient method."""
