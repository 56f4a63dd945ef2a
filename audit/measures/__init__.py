"""The measures, by the part of the datasheet that they fill. Helpers that several parts share stand here."""
