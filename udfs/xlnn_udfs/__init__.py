"""What Excel calls: worksheet functions and ribbon macros."""
