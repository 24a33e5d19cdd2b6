"""Get the programs that the tests need: `python -m tests.provide`."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from tests.browser.driver import find_browser
from tests.programs import PROGRAMS, find

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def succeeds(*command):
    try:
        return subprocess.run(command, check=False, timeout=600).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def has_chromium():
    with sync_playwright() as playwright:
        return find_browser(playwright) is not None


def download_chromium():
    with_libraries = ["--with-deps"] if IS_ROOT else []
    return succeeds(sys.executable, "-m", "playwright", "install", *with_libraries, "chromium")


def install(*packages):
    """Only as root, or in CI: on a developer's own machine, nginx would start a web server."""
    apt = [*["sudo"] * (not IS_ROOT), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if (IS_ROOT or os.environ.get("CI")) and shutil.which("apt-get") and succeeds(*apt, "update"):
        succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)
    else:
        print(f"Some tests will skip until you install: {' '.join(packages)}")


def main():
    missing = [package for package in PROGRAMS if not find(package)]
    missing += ["chromium"] * (not (has_chromium() or download_chromium()))
    if missing:
        install(*missing)


if __name__ == "__main__":
    main()
