"""Model versions, saved edits and scenarios."""
