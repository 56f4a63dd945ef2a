"""Where a collection stands, during a run and after it."""
