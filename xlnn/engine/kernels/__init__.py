"""The compiled code. Importing these modules compiles them, so only `compiler` does it."""
