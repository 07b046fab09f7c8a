"""What is on record: marks, who each student is, and how late their work was."""
