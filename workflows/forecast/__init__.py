"""A site's forecast: what-ifs, edits, caveats, scenarios and the track record."""
