"""Generate seeded lab tables whose true results are known."""
