"""What people read: feedback, the autograded notebook and the report on the class."""
