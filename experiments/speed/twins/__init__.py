"""PyTorch twins of the networks and objectives. They import nothing of jaxvib, and mirror its parameter names."""
