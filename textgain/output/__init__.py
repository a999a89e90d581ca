"""Results to terminals and files."""
