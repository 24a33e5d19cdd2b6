"""A stock Firefox, which Playwright cannot drive, through Mozilla's Marionette client."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.programs import need

PATIENCE_SECONDS = 60
# The client itself turns off telemetry, updates, studies, remote settings and the captive portal check.
_QUIET = {
    "browser.newtabpage.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}
_SCRIPT_ERRORS = """const errors = Services.console.getMessageArray().filter(
  (each) => each instanceof Ci.nsIScriptError && each.category === "content javascript" && each.flags === 0,
);
Services.console.reset();
return errors.map((each) => each.errorMessage);"""


class Firefox(Marionette):
    def hook(self, test_id):
        return self.find_element(By.CSS_SELECTOR, f'[data-testid="{test_id}"]')

    def read(self, *test_ids):
        """Each one's value or text, in one instant."""
        return self.execute_script(
            "return [...arguments].map((each) => each.value ?? each.textContent)",
            [self.hook(each) for each in test_ids],
        )

    def press(self, name):
        self.find_element(By.XPATH, f'//button[contains(., "{name}")]').click()

    def rest(self):
        """Until the server has every event."""
        script = "return window.cutlineOutbox.waiting.length === 0"
        Wait(self, PATIENCE_SECONDS).until(lambda _: self.execute_script(script, sandbox=None))

    def drag(self, test_id, shares):
        """Take a slider by its thumb, and pause at each share of its length."""
        left, width, y, at = self.execute_script(
            """const [range] = arguments;
            range.scrollIntoView({ block: "center" });
            const { x, y, width, height } = range.getBoundingClientRect();
            return [x + 12, width - 24, Math.round(y + height / 2), range.value / range.max];""",
            [self.hook(test_id)],
        )

        def mouse_to(share):
            mouse = self.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
            return mouse.pointer_move(round(left + share * width), y)

        mouse_to(at).pointer_down().perform()
        for share in shares:
            mouse_to(share).perform()
            yield share
        self.actions.release()

    def script_errors(self):
        with self.using_context(self.CONTEXT_CHROME):
            return self.execute_script(_SCRIPT_ERRORS)


@contextmanager
def running_firefox(folder):
    # Without this, a release build ignores the setting that turns remote settings off.
    with patch.dict(os.environ, MOZ_DISABLE_NONLOCAL_CONNECTIONS="1"):
        firefox = Firefox(
            bin=need("firefox-esr"),
            app="fxdesktop",
            port=0,
            headless=True,
            prefs=_QUIET,
            workspace=str(folder),
            gecko_log=str(folder),
        )
    try:
        firefox.start_session()
        firefox.timeout.implicit = PATIENCE_SECONDS
        firefox.set_window_rect(width=1366, height=900)
        yield firefox
    finally:
        firefox.cleanup()
