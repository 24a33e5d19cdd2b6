"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.programs import need


@contextmanager
def server():
    """Gives a function that runs one statement, with its input, and returns its output."""
    programs = Path(need("postgresql")).resolve().parent
    owner = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments, text=None):
            command = [programs / program, *arguments]
            done = subprocess.run(
                command,
                input=text,
                capture_output=True,
                text=True,
                user=owner,
                cwd=folder,
                check=False,
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        if owner:
            shutil.chown(folder, owner)
        run("initdb", "-D", "data", "-U", "tester", "-A", "trust", "--no-sync", "--no-locale")
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", settings)
        address = f"host=127.0.0.1 port={port} user=tester dbname=postgres"
        try:
            yield lambda sql, text=None: run("psql", "-Xq", address, "-c", sql, text=text)
        finally:
            run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")
