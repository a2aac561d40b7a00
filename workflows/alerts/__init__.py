"""Alert levels, each site's status, and the notices that tell people of it."""
