"""The stages that take a WET file from its scan to the verdicts on its pages."""
