"""Due dates, extensions, and what late work loses."""
