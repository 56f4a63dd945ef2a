"""The command line: each command parses options, calls the API and prints."""
