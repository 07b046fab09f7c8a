"""The page on which staff mark by hand."""
