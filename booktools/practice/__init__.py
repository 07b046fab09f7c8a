"""The chapters' exercises: one source for the page, the notebook, the PDF and the audit."""
