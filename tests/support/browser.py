"""Real headless browsers for the tests of pages. `browser` is Chromium, and `each_browser` adds Firefox."""

import os
import shutil

import pytest
from selenium import webdriver


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver")
    if driver is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in (
        "--headless=new",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--window-size=1400,1000",
        # The browser's own background traffic goes nowhere either.
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def firefox():
    """It has none of Chromium's emulation, so `emulate` only sets the width of its page."""
    driver, program = shutil.which("geckodriver"), shutil.which("firefox") or shutil.which("firefox-esr")
    if not (driver and program):
        pytest.skip("needs Firefox and geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as gecko:
        gecko.errors = []
        gecko.script.add_javascript_error_handler(gecko.errors.append)
        yield gecko


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def each_browser(request):
    return request.getfixturevalue(request.param)


def console_errors(browser):
    """What the page has logged as an error since the last call; failed loads are among them."""
    if isinstance(browser, webdriver.Firefox):
        return [browser.errors.pop() for _ in list(browser.errors)]
    return [entry["message"] for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


DESKTOP, PHONE = 1400, 390
LOOKS = [(DESKTOP, "light"), (PHONE, "dark")]

_FAULTS = """
const faults = [], width = document.documentElement.clientWidth;
if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
const channels = (colour) =>
    colour.match(/[\\d.]+/g).map((part, at) => part / (at < 3 && colour[0] == "r" ? 255 : 1));
const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const value = channels(colour)[at];
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
}, 0.05);
const ground = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return channels(colour)[3] === 0 ? ground(node.parentElement) : colour;
};
for (const node of document.body.querySelectorAll("*")) {
    const box = node.getBoundingClientRect(), style = getComputedStyle(node);
    if (!box.width || ![...node.childNodes].some((each) => each.nodeType == 3 && each.data.trim())) continue;
    const drawn = node instanceof SVGElement, name = node.textContent.slice(0, 40);
    const ratio = light(drawn ? style.fill : style.color) / light(ground(node));
    if (Math.max(ratio, 1 / ratio) < 4.5) faults.push(`faint: ${name}`);
    const pixels = parseFloat(style.fontSize) * (drawn ? node.getScreenCTM().a : 1);
    if (pixels < 10.9) faults.push(`small: ${name}`);
    if (!node.closest(".scrolls") && (box.left < 0 || box.right > width)) faults.push(`cut off: ${name}`);
}
if (performance.getEntriesByType("resource").length) faults.push("it loads something");
return faults;
"""


def emulate(browser, width=DESKTOP, scheme="light", height=900, touch=False):
    if isinstance(browser, webdriver.Firefox):
        size = {"width": width, "height": height}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
        return
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


def reading_faults(browser):
    """Text that is under 11 px, off the screen or below WCAG's contrast of 4.5; any load; any error."""
    return browser.execute_script(_FAULTS) + console_errors(browser)


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
    return browser.execute_script(script, selector)
