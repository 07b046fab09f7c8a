"""What stands in for Jupyter's kernel, inside a sandbox."""
