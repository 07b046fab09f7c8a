"""Load an assignment, and run its solution to make the answer key."""
