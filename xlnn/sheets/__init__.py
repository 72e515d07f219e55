"""What xlnn's sheets contain. Plain descriptions; no I/O."""
