import itertools
import json
import re
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from chat.models import Conversation, Customer, Event, ReplyAddress, StoppedMailbox
from chat.outbox.models import Delivery
from chat.runtime import approvals, handoff, log, privacy, reply_links
from chat.tasks import mail_unseen_replies
from tests.support.mail_server import MailServer, deliver
from tests.support.people import client_of
from tests.support.visitors import Visitor

ANA = "ana@shop.example"
addresses = (f"2001:db8:a:{number:x}::1" for number in itertools.count())


class Desk:
    """An agent whose customers wait for a person, and the mail that reaches them."""

    def __init__(self, site, smtp):
        self.site, self.smtp = site, smtp
        ana = {"key": "ana", "metadata": {"email": "Ana@shop.example"}}
        self.agent = site.load(customers=[ana], agent={"fallback": "Noted."})

    def waiting(self, text="Buy cheap pills at pills.example", **fields):
        talk = Conversation.objects.create(agent=self.agent, asked=0, answered=0, **fields)
        with log.editing(talk.pk) as conversation:
            log.append(conversation, "message", "customer", text)
            handoff.hand_off(conversation, "")
        return talk

    @contextmanager
    def chat(self, talk, client=None):
        visitor = Visitor(address=client or next(addresses))
        with visitor.socket(f"chat/acme/?conversation={talk.pk}") as socket:
            yield socket

    def send(self, talk, *frames, client=None):
        """Returns the first error's code, or else the address that the server then holds."""
        with self.chat(talk, client) as socket:
            for frame in frames:
                socket.send_frame(frame)
            while (answer := socket.receive())["type"] == "event":
                pass
        return answer.get("code") or answer["email"]["address"]

    def leave(self, talk, address=ANA, client=None):
        return self.send(talk, {"type": "email", "address": address}, client=client)

    def reply(self, talk, text):
        self.site.post(f"agents/acme/conversations/{talk.reference}/reply/", message=text)
        return talk.events.filter(kind="message").latest("offset").offset

    def new_mail(self):
        before = len(self.smtp.received)
        mail_unseen_replies()
        deliver()
        return self.smtp.received[before:]


@pytest.fixture
def desk(site, settings):
    settings.MAIL_AFTER = 0
    with MailServer() as smtp:
        smtp.connect(settings)
        yield Desk(site, smtp)


def links_in(mail):
    return re.findall(r"http://[^/]+(/chat/\S+)", mail.get_content())


def test_unseen_replies_go_in_one_mail_whose_link_staff_cannot_read(desk, settings, monkeypatch):
    settings.MAIL_AFTER = 60
    talk = desk.waiting(customer=Customer.objects.get())
    assert desk.leave(talk, " ana＠Shop。example ") == ANA
    seen = desk.reply(talk, "Let me look.")
    desk.send(talk, {"type": "seen", "offset": seen}, {"type": "prompts"})
    desk.reply(talk, "Found it.")
    desk.reply(talk, "It ships today.")
    assert not desk.new_mail()  # they may yet come back, and staff may write more
    Event.objects.update(created_at=F("created_at") - timedelta(seconds=61))

    [mail] = desk.new_mail()
    assert (mail.recipients, mail["Subject"]) == ([ANA], "New reply from Acme")
    assert re.search("Found it.*It ships today", text := mail.get_content(), re.DOTALL)
    assert "Let me look" not in text and "pills" not in text and talk.pk not in text
    assert not desk.new_mail()
    back, _ = links_in(mail)
    assert f'data-conversation="{talk.pk}"' in Client().get(back).content.decode()

    export = client_of(desk.site.user).get(f"/admin/chat/customer/{talk.customer_id}/export/")
    stored = json.dumps(Delivery.objects.get(kind="email").content) + export.content.decode()
    assert "/return/" not in stored and talk.pk not in stored
    assert export.json()["records"]["chat.replyaddress"][0]["address"] == ANA

    assert Client().get(back[:-2]).status_code == 404
    with monkeypatch.context() as later:
        later.setattr(reply_links, "RETURN_FOR", timedelta(seconds=-1))
        assert Client().get(back).status_code == 404
    desk.leave(talk, "anna@shop.example")  # the first was a slip, and reached someone else
    assert Client().get(back).status_code == 404
    privacy.erase(talk.customer, actor=desk.site.user)
    assert not ReplyAddress.objects.exists() and not Delivery.objects.filter(kind="email")


def test_a_mail_has_the_words_and_addresses_of_a_reply_but_not_its_markdown(desk):
    lines = {
        "# Your *refund*": "Your refund",
        "It is **approved**:\n2 * 3 = `6`, <b>x</b>": "It is approved:\n2 * 3 = 6, <b>x</b>",
        "3. Print [it](https://a.example/x_y)\n   - twice\n4. Write to <a_b@c.example>": (
            "3. Print it <https://a.example/x_y>\n   • twice\n4. Write to a_b@c.example"
        ),
        "| Item | Sum |\n|---|--:|\n| 茶 | 5 |": "Item | Sum\n茶 | 5",
        "https://a.example/_x_/?a=1&copy=2": "https://a.example/_x_/?a=1&copy=2",
    }
    desk.leave(talk := desk.waiting())
    desk.reply(talk, "\n\n".join(lines))
    [mail] = desk.new_mail()
    assert "\n\n".join(lines.values()) in mail.get_content().replace("\r", "")
    desk.reply(talk, stars := "*" * 1900 + "a" + "*" * 1900)
    assert stars in desk.new_mail()[0].get_content()


@pytest.mark.parametrize(
    ("written", "subject"),
    [("我的订单还没到", "Acme 有新回复"), ("pesanan saya belum sampai", "Balasan baru dari Acme")],
)
def test_a_decision_is_mailed_in_their_language_without_their_words(desk, written, subject):
    desk.leave(talk := desk.waiting(written))
    with log.editing(talk.pk) as conversation:
        approvals.tell(conversation, "declined", "Declined: refund for pills.example")
    [mail] = desk.new_mail()
    assert mail["Subject"] == subject
    assert "pills" not in mail.get_content() and "request" not in mail.get_content()


def test_a_link_acts_as_a_known_customer_only_from_the_address_in_their_record(desk):
    slip, own = (desk.waiting(customer=Customer.objects.get()) for _ in range(2))
    desk.leave(slip, "anna@shop.example")
    desk.reply(slip, "Found it.")
    [mail] = desk.new_mail()
    assert "sign in" in mail.get_content() and "/return/" not in mail.get_content()

    desk.leave(own)
    desk.reply(own, "Found it.")
    back, _ = links_in(*desk.new_mail())
    assert Client().get(back).status_code == 200
    Customer.objects.update(metadata={})
    assert Client().get(back).status_code == 404


def test_a_visitor_alone_causes_no_mail(desk):
    desk.leave(talk := desk.waiting())
    with log.editing(talk.pk) as conversation:
        handoff.hand_back(conversation)
    with desk.chat(talk) as socket:
        assert socket.say("Buy cheap pills") == "Noted."
    assert not desk.new_mail()
    assert desk.leave(talk, "") == ""
    desk.reply(talk, "Hello")
    assert not desk.new_mail()


def test_addresses_are_refused_past_each_limit(desk, settings):
    talk = desk.waiting()
    for typed in [
        *(f"{ANA}\r\nBcc: b@c.example", f"{ANA}, b@c.example", f"Ana <{ANA}>", f"{ANA}\x00"),
        *("=?utf-8?q?b=40c.example?=@a.example", '"a b"@c.example', "a@localhost", "a@[::1]"),
        *("ana", "a@b..example", "a" * 250 + "@b.example", None, [ANA]),
    ]:
        assert desk.leave(talk, typed) == "bad_address", typed
    assert desk.leave(talk, "o'neil+x@例子.中国") == "o'neil+x@xn--fsqu00a.xn--fiqs8s"
    assert [desk.leave(talk, f"{name}@a.example") for name in "bcd"][1:] == [
        "c@a.example",
        "address_limit",
    ]
    spellings = [f"A.na+{number}@shop.example" for number in range(6)]
    assert [desk.leave(desk.waiting(), each) for each in spellings][4:] == [
        spellings[4],
        "address_limit",
    ]
    client = next(addresses)
    answers = [desk.leave(desk.waiting(), f"n{n}@a.example", client) for n in range(11)]
    assert answers[9:] == ["n9@a.example", "rate_limited"]
    assert desk.leave(Conversation.objects.create(agent=desk.agent), "e@a.example") == "not_waiting"
    settings.EMAIL_HOST = ""
    assert desk.leave(desk.waiting(), "e@a.example") == "no_mail"


def test_mail_past_a_days_limit_waits_for_the_next_day(desk):
    talks = [desk.waiting() for _ in range(3)]
    for talk, count in zip(talks, (11, 10, 1), strict=True):
        desk.leave(talk)
        for number in range(count):
            desk.reply(talk, f"Reply {number}")
            mail_unseen_replies()
    mails = Delivery.objects.filter(kind="email")
    assert [mails.filter(conversation=talk).count() for talk in talks] == [10, 10, 0]
    ReplyAddress.objects.update(mailed_on=timezone.localdate() - timedelta(days=1))
    mail_unseen_replies()
    assert [mails.filter(conversation=talk).count() for talk in talks] == [11, 10, 1]


def test_its_owner_stops_mail_to_an_address_whoever_types_it(desk):
    desk.leave(talk := desk.waiting())
    desk.reply(talk, "One")
    [mail] = desk.new_mail()
    stop, reader = links_in(mail)[1], Client(enforce_csrf_checks=True)
    assert mail["List-Unsubscribe"].strip().endswith(f"{stop}>")
    assert b"Stop these e-mails" in reader.get(stop).content
    assert reader.post(stop[:-2]).status_code == 404
    assert not StoppedMailbox.objects.exists()

    reader.post(stop, {"List-Unsubscribe": "One-Click"})
    desk.reply(talk, "Two")
    assert not desk.new_mail()
    assert desk.leave(desk.waiting(), "ANA+again@shop.example") == "address_stopped"
    reader.post(stop, {"allow": ""})
    assert len(desk.new_mail()) == 1

    reader.post(stop)
    StoppedMailbox.objects.update(stopped_at=timezone.now() - timedelta(days=91))
    privacy.delete_expired()
    assert not StoppedMailbox.objects.exists() and not ReplyAddress.objects.exists()
