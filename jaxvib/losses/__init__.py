"""Losses as pure functions of matrices, safe under jit, grad and vmap."""
