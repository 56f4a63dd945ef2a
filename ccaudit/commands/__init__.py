"""The command line, by heading of `--help`. Each command parses options, calls the API and prints."""
