"""Each use case once, written against a Book."""
