"""The formats of Gradescope: the autograder's zip, and results.json."""
