"""The fields that we derive. A class that is registered in any file here is a field of every corpus."""
