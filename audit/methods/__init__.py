"""What measures are made of: definitions, detectors, models and estimates. No measure is registered here."""
