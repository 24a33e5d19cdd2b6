"""A real nginx on loopback, with TLS."""

import socket
import subprocess
import time
from contextlib import contextmanager

from tests.programs import need

# One process, so that it stays the user who can read the test's folder.
_CONFIG = """daemon off;
master_process off;
pid nginx.pid;
error_log stderr warn;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        {block}
    }}
}}"""
_CERTIFY = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out certificate.pem"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def nginx(block, port, folder):
    """Serve a `location` block. Gives the path of the log."""
    subprocess.run(
        [need("openssl"), *_CERTIFY.split()], cwd=folder, check=True, capture_output=True
    )
    (folder / "nginx.conf").write_text(_CONFIG.format(block=block, port=port))
    command = [need("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    log = folder / "nginx.log"
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            deadline = time.monotonic() + 30
            while not (folder / "nginx.pid").exists():  # written once it listens
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"nginx did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield log
        finally:
            process.kill()
