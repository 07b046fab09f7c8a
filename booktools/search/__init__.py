"""Search that finds sections, in place of Sphinx's, which finds pages."""
