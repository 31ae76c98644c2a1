"""A real pseudo-terminal to type into."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

from tests.support import ENVIRONMENT


class Terminal:
    def __init__(self, command, cwd=None, columns=200, **environment):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
        self.process = subprocess.Popen(
            command,
            cwd=cwd,
            env=ENVIRONMENT | {"TERM": "xterm", "COLUMNS": str(columns)} | environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
        )
        os.close(slave)
        self.screen = ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def read_until(self, pattern):
        """The screen once it matches, or once the program has ended or a minute has passed."""
        deadline = time.monotonic() + 60
        while not re.search(pattern, self.screen) and time.monotonic() < deadline:
            if select.select([self.master], [], [], 0.1)[0]:
                try:
                    self.screen += os.read(self.master, 65536).decode(errors="replace")
                except OSError:
                    break
        return self.screen

    def read_all(self):
        return self.read_until("(?!)")
