"""Everything done to one fetched page, and near-duplicates among such pages."""
