"""One module for each of the `probbook` commands. Each has a `run(course, arguments)`."""
