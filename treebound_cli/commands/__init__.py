"""A file a command, each turning options into a Result by way of the core."""
