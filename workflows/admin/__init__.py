"""Running the service: accounts, keys, backups, health and the demo."""
