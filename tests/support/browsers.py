"""Headless Chromium: the one on PATH if there is one, otherwise Playwright's own."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

from tests.support.server import PASSWORD

# The first is the same engine without the browser's windows, and takes less time.
NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
PATIENCE = 30_000  # milliseconds


@contextmanager
def chromium():
    path = os.environ.get("AGENTSITE_TEST_BROWSER") or next(
        filter(None, map(shutil.which, NAMES)), None
    )
    with sync_playwright() as playwright:
        if not path and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        expect.set_options(timeout=PATIENCE)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def new_page(browser, **options):
    """A page in a profile of its own. A script error on it fails the test."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors


def log_in(page, server, username="admin", password=PASSWORD):
    page.goto(f"{server.url}/admin/")
    page.fill("#id_username", username)
    page.fill("#id_password", password)
    page.click("[type=submit]")
    expect(page.locator("#user-tools")).to_be_attached()  # on a phone the menu is folded away


def open_from_menu(page, entry, tab=None):
    page.locator("#nav-sidebar .menu").get_by_role("link", name=entry).click()
    if tab:
        page.locator("#header .tabs").get_by_role("link", name=tab, exact=True).click()


def work_on(page, server, agent):
    """By way of the list of agents, since a shared server has more than the switcher shows."""
    page.goto(f"{server.url}/admin/guidelines/agent/?{urlencode({'q': agent})}")
    page.locator("#result_list").get_by_role("link", name=agent, exact=True).first.click()
    expect(page.locator("#agent-switcher summary b")).to_have_text(agent)


def say(page, text):
    """Send a message in the chat, and return the bubble of its reply."""
    replies = page.locator(".message.agent:not(.preamble)")
    expect(page.locator(".panel[data-state=online]")).to_be_visible()
    before = replies.count()
    page.locator("textarea").fill(text)
    page.locator("textarea").press("Enter")
    expect(replies).to_have_count(before + 1)
    return replies.last
