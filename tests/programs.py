"""Finding the programs, other than Chromium, that some tests run."""

import os
import shutil
from pathlib import Path

import pytest

# By Debian package.
PROGRAMS = {
    "firefox-esr": (
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
        "C:/Program Files/Mozilla Firefox/firefox.exe",
    ),
    "nginx": ("nginx", "/usr/sbin/nginx"),
    "openssl": ("openssl",),
    "postgresql": ("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))),
}


def find(package):
    return next(filter(None, map(shutil.which, PROGRAMS[package])), None)


def need(package):
    """Its path. Without it a test skips, or in CI fails."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return find(package) or give_up(f"{package} is not installed")
