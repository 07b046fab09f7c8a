"""The formats of Canvas and Moodle: their downloads, their sheets and what they take back."""
