"""The adaptation methods: a file for each gradient method, and a folder for the anchored one."""
