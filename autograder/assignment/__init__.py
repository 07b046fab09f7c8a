"""What is set: an assignment's masters, checks and files, and what its marks depend on."""
