"""What every command shares: the app, sweeps, marking and exit codes."""
