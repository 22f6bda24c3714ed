"""Two members of staff share one inbox, one of them on a phone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browsers import log_in, new_page
from tests.support.server import PASSWORD
from tests.support.site import Chat

ADD_TEAM = """
from django.contrib.auth.models import Group, User
from guidelines.models import Agent, Membership
agent, group = Agent.objects.get(slug=slug), Group.objects.get(name="support agent")
for name in ("Ana", "Budi"):
    user = User.objects.create_user(name + slug, None, password, first_name=name, is_staff=True)
    Membership.objects.create(user=user, agent=agent, group=group)
"""
PHONE = {"width": 390, "height": 760}


def test_two_people_meet_at_one_refund(server, page):
    approved = {"key": "approved", "template": "Your refund is **approved**."}
    slug = server.load(agent={"escalate_after": 1}, canned_responses=[approved])
    server.run("shell", "-c", f"slug, password = {slug!r}, {PASSWORD!r}{ADD_TEAM}")
    Chat(server, slug, "").say("I want a refund for my kettle")

    ana = page
    with new_page(page.context.browser, viewport=PHONE) as budi:
        for desk, name in ((ana, "Ana"), (budi, "Budi")):
            log_in(desk, server, name + slug)
            desk.goto(f"{server.url}/admin/chat/inbox/")
            desk.get_by_role("button", name="Unassigned").click()
            desk.locator("#waiting a").click()
        expect(budi.locator("#send")).to_be_in_viewport(ratio=1)
        expect(budi.locator("#lines .customer")).to_be_in_viewport()

        budi.fill("#reply textarea", "I cannot approve")
        expect(ana.locator("#typing")).to_contain_text("Budi")
        ana.fill("#reply textarea", "/appr")
        expect(ana.get_by_role("option", name="/approved")).to_be_visible()
        ana.keyboard.press("Enter")
        ana.keyboard.press("Enter")
        expect(budi.locator("#lines .staff strong")).to_have_text("approved")

        budi.click("#send")
        expect(budi.locator("#clash")).to_contain_text("Ana has just answered.")
        budi.get_by_role("button", name="Private note").click()
        budi.fill("#reply textarea", "It is past <b>30 days</b>")
        budi.get_by_role("button", name="Add note").click()
        expect(ana.locator("#lines .note")).to_contain_text("It is past <b>30 days</b>")
        expect(ana.locator("#lines .staff")).to_have_count(1)

        ana.select_option("#assignee", label="Budi")
        budi.click("#back")
        budi.get_by_role("button", name="Mine").click()
        budi.locator("#answered a").click()
        budi.click("#resolve")
        ana.get_by_role("button", name="Resolved").click()
        expect(ana.locator("#closed a")).to_contain_text("Budi")
        ana.click("#reopen")
        expect(budi.locator("#lines")).to_contain_text("Reopened · Ana")


def test_guests_are_told_apart_and_times_are_the_agents(server, page):
    slug = server.load(agent={"escalate_after": 1, "timezone": "Asia/Kathmandu"})
    for _ in range(2):
        Chat(server, slug, "").say("I want a refund for my kettle")
    first, second = server.api("GET", f"agents/{slug}/conversations/").json()["results"]
    began = datetime.fromisoformat(first["created_at"]).astimezone(ZoneInfo("Asia/Kathmandu"))
    clock = f"{began.hour % 12 or 12}:{began:%M}"

    with new_page(page.context.browser, timezone_id="America/Lima") as desk:
        log_in(desk, server)
        desk.goto(f"{server.url}/admin/chat/inbox/#{first['reference']}")
        expect(desk.locator("#who")).to_have_text(f"Guest {first['reference'][:5].upper()}")
        expect(desk.locator("#waiting")).to_contain_text(f"Guest {second['reference'][:5].upper()}")
        expect(desk.locator("#customer")).to_contain_text(f"{clock} {began:%p} UTC+5:45")
        desk.click("#traces")
        expect(desk.locator("#main")).to_contain_text(f"{began:%H:%M}:")
