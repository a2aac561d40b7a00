"""The `bloomwheel` command: parse, call a workflow, print."""
