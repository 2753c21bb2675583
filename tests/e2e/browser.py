"""Headless Chromium, as a reader of the dashboard uses it."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

WIDE, NARROW = 1280, 390


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update", "no-proxy-server",
                     "hide-scrollbars", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                     *["no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.resize(WIDE)

    def resize(self, width, height=900):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def open(self, url, expected):
        self.driver.get("about:blank")
        self.driver.get(url)
        return self.wait_for(expected)

    def wait_for(self, expected):
        """Returns the view's text, once it has loaded whole and holds `expected`."""
        script = ("return document.querySelector('[aria-busy]') ? '' "
                  ": document.querySelector('main')?.innerText ?? ''")

        def text(_):
            shown = self.driver.execute_script(script)
            return expected in shown and shown

        return WebDriverWait(self.driver, 30, poll_frequency=0.03).until(
            text, f"the page never showed {expected!r}")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.get_attribute("textContent") for element in self.all(selector)]

    def click(self, selector, expected):
        self.all(selector)[0].click()
        return self.wait_for(expected)

    def choose(self, menu, value, expected):
        Select(self.all(menu)[0]).select_by_value(value)
        return self.wait_for(expected)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        return self.driver.switch_to.active_element

    def click_last_point(self, expected):
        chart = self.all("canvas")[0]
        ActionChains(self.driver).move_to_element_with_offset(
            chart, chart.size["width"] // 2 - 40, 0).click().perform()
        return self.wait_for(expected)

    def photograph(self, folder, name):
        """Wide and narrow. At neither width may the page scroll sideways."""
        for width in NARROW, WIDE:
            self.resize(width)
            needed, height = self.driver.execute_async_script("""
                const page = document.documentElement;
                const report = () => arguments[0]([page.scrollWidth, page.scrollHeight]);
                requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(report)));""")
            self.resize(width, min(height, 1500))
            self.driver.save_screenshot(str(folder / f"{name}-{width}.png"))
            assert needed <= width, name
        self.resize(WIDE)

    def complaints(self):
        """Script errors and breaches of the page's policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]
