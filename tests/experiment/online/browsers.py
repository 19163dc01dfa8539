"""Chromium, Firefox and WebKit, each in a real window on a private display, through Selenium.

The tests and benchmarks/online.py share this file. Selenium is given every program's path, so it
downloads nothing. Each browser has a dead end on this machine as its proxy, so that whatever it
asks of other hosts goes nowhere.
"""

import os
import runpy
import shutil
import socket
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
Visitor = runpy.run_path(str(HERE / "conftest.py"))["Visitor"]
private_display = runpy.run_path(str(HERE.parent / "runners" / "test_window.py"))["opened"]

WIDTH, HEIGHT = 1280, 900
PROGRAMS = {  # the browser and its driver
    "chromium": ("chromium", "chromedriver"),
    "firefox": ("firefox-esr", "geckodriver"),
    "webkit": ("MiniBrowser", "WebKitWebDriver"),
}
KEYS = {  # as WebDriver spells them
    "Enter": "\ue006",
    "Space": " ",
    "Backspace": "\ue003",
    "ArrowRight": "\ue014",
}


def path_of(program):
    """Debian keeps MiniBrowser among WebKit's libraries."""
    libraries = Path("/usr/lib").glob(f"*/webkit2gtk-4.*/{program}")
    return shutil.which(program) or next(map(str, libraries), None)


def missing_for(name):
    """Return the programs and packages that this browser needs, and that are not installed."""
    missing = [program for program in (*PROGRAMS[name], "Xvfb") if not path_of(program)]
    if not find_spec("selenium"):
        missing.append("selenium")
    return missing


def chromium_settings(webdriver, proxy_port):
    options = webdriver.ChromeOptions()
    options.add_argument(f"--proxy-server=127.0.0.1:{proxy_port}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--no-sandbox")  # It cannot start otherwise as root, as in CI.
    return webdriver.Chrome, options, webdriver.ChromeService


def firefox_settings(webdriver, proxy_port):
    options = webdriver.FirefoxOptions()
    preferences = {
        "network.proxy.type": 1,
        "network.proxy.http": "127.0.0.1",
        "network.proxy.http_port": proxy_port,
        "network.proxy.ssl": "127.0.0.1",
        "network.proxy.ssl_port": proxy_port,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
        "network.dns.disabled": True,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox, options, webdriver.FirefoxService


def webkit_settings(webdriver, proxy_port):
    options = webdriver.WebKitGTKOptions()
    options.add_argument("--automation")
    proxy = f"127.0.0.1:{proxy_port}"
    settings = {"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy}
    options.set_capability("proxy", settings | {"noProxy": ["127.0.0.1"]})
    return webdriver.WebKitGTK, options, webdriver.WebKitGTKService


@contextmanager
def opened_browser(name, home):
    """Yield the browser's driver and the name of its display."""
    from selenium import webdriver

    settings_of = {
        "chromium": chromium_settings,
        "firefox": firefox_settings,
        "webkit": webkit_settings,
    }
    browser_path, driver_path = map(path_of, PROGRAMS[name])
    with private_display((WIDTH, HEIGHT), home) as display, socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))  # It never listens, so it refuses every connection.
        Driver, options, Service = settings_of[name](webdriver, dead_end.getsockname()[1])
        options.binary_location = browser_path
        # Without a graphics card, WebKit's compositor is too slow for 60 frames a second.
        environment = display.env | {"WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = Service(driver_path, env=environment, log_output=os.devnull)
        with Driver(options=options, service=service) as driver:
            driver.set_window_rect(0, 0, WIDTH, HEIGHT)
            yield driver, display.env["DISPLAY"]


class SeleniumVisitor(Visitor):
    """A participant in any of the three browsers."""

    def __init__(self, driver, address):
        self.driver = driver
        super().__init__(None, address)

    def open(self):
        self.driver.get(self.address)

    def reload(self):
        self.driver.refresh()

    def wait_for(self, function):
        from selenium.common.exceptions import TimeoutException
        from selenium.webdriver.support.wait import WebDriverWait

        waiting = WebDriverWait(self.driver, 60, poll_frequency=0.02)
        try:
            return waiting.until(lambda driver: driver.execute_script(f"return ({function})()"))
        except TimeoutException:
            page = self.driver.execute_script("return document.body.outerHTML")
            raise TimeoutError(f"The page stayed at {page}") from None

    def photograph(self, path):
        self.driver.save_screenshot(path)

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def type(self, text):
        self.actions().send_keys(text).perform()

    def keys(self, *keys):
        self.type("".join(KEYS.get(key, str(key)) for key in keys))

    def click(self, selector, place=0, across=0.5):
        """Click on one of the elements that match, at that share of its width."""
        element = self.driver.find_elements("css selector", selector)[place]
        offset = round((across - 0.5) * element.rect["width"])
        self.actions().move_to_element_with_offset(element, offset, 0).click().perform()
