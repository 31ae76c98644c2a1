"""The mathematics: a file a command, and what several of them share. No I/O."""
