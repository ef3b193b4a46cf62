"""One module for each `her` command."""
