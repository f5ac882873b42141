"""Working a replay's page in the browser."""

from selenium.webdriver import ActionChains
from selenium.webdriver.support.ui import WebDriverWait


def visit(browser, address):
    browser.get("about:blank")
    browser.get(address)
    wait(browser, lambda: browser.find_element("css selector", "body[data-ready]"))
    return browser


def wait(page, condition):
    WebDriverWait(page, 60, 0.05).until(lambda _: condition())


def press(page, keys):
    ActionChains(page).send_keys(keys).perform()


def text(page, name):
    return page.find_element("id", name).text


def seek(page, step):
    page.execute_script(
        "const time = document.getElementById('time'); time.value = arguments[0]; time.oninput()", step
    )


def pixels_of(page, seat):
    return page.execute_script(
        """const map = document.getElementById("map"), facts = document.getElementById("replay").textContent;
        const [r, g, b] = JSON.parse(facts).seats[arguments[0]].colour;
        const data = map.getContext("2d").getImageData(0, 0, map.width, map.height).data;
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
            count += data[at] == r && data[at + 1] == g && data[at + 2] == b;
        return count;""",
        seat,
    )
