"""Mails customers the replies that they have not seen.

Only something that the business did causes a mail, and no visitor's message is quoted in it.
So typing a stranger's address into the chat sends that stranger nothing.
"""

from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, Sum
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from chat.models import Conversation, Event, ReplyAddress, StoppedMailbox
from chat.outbox import mail
from chat.outbox.plain_text import without_markdown
from chat.runtime import approvals, log, reply_links

FROM_THE_BUSINESS = Q(kind="message") & (Q(source="staff") | Q(data__has_any_keys=sorted(log.NEWS)))
LONGEST_GATHERING = 5  # times MAIL_AFTER, however steadily staff go on writing
TOO_OLD = timedelta(days=3)
MAILS_A_DAY = 10  # for a conversation; the rest goes the next day
MAILBOX_MAILS_A_DAY = 20
MOST_QUOTED = 20  # messages
LOCALES = {"en": "en", "zh": "zh-hans", "id": "id"}


def send_unseen() -> None:
    if not mail.is_set_up():
        return
    unseen = Event.objects.filter(
        FROM_THE_BUSINESS,
        Q(offset__gt=OuterRef("seen_offset")) & Q(offset__gt=OuterRef("mailed_offset")),
        conversation=OuterRef("conversation"),
    )
    stopped = StoppedMailbox.objects.filter(
        agent=OuterRef("conversation__agent"), mailbox=OuterRef("mailbox")
    )
    recent = ReplyAddress.objects.filter(conversation__updated_at__gt=timezone.now() - TOO_OLD)
    owed = recent.filter(Exists(unseen), ~Exists(stopped))
    for conversation_id in list(owed.values_list("conversation", flat=True)):
        with suppress(Conversation.DoesNotExist, ReplyAddress.DoesNotExist):
            _mail_if_due(conversation_id)


def _mail_if_due(conversation_id: str) -> None:
    with log.editing(conversation_id) as conversation:  # the lock keeps out other processes
        left = conversation.reply_address
        after = max(left.seen_offset, left.mailed_offset)
        news = conversation.events.filter(FROM_THE_BUSINESS, offset__gt=after).order_by("offset")
        if not (unseen := list(news)) or not _is_gathered(unseen) or not _count_one(left):
            return
        language = approvals.language_of(conversation)
        with translation.override(LOCALES[language]):
            _record(left, unseen, language)
        left.mailed_offset = unseen[-1].offset
        left.save(update_fields=["mailed_offset", "mailed_on", "mails_that_day"])


def _is_gathered(unseen: list[Event]) -> bool:
    now, pause = timezone.now(), timedelta(seconds=settings.MAIL_AFTER)
    first, last = unseen[0].created_at, unseen[-1].created_at
    return now >= min(last + pause, first + pause * LONGEST_GATHERING)


def _count_one(left: ReplyAddress) -> bool:
    """Whether today's limits allow another mail."""
    today = timezone.localdate()
    same_mailbox = ReplyAddress.objects.filter(mailbox=left.mailbox, mailed_on=today)
    to_mailbox = same_mailbox.aggregate(sent=Sum("mails_that_day", default=0))["sent"]
    left.mails_that_day = left.mails_that_day + 1 if left.mailed_on == today else 1
    left.mailed_on = today
    return left.mails_that_day <= MAILS_A_DAY and to_mailbox < MAILBOX_MAILS_A_DAY


def _record(left: ReplyAddress, unseen: list[Event], language: str) -> None:
    agent = {"agent": left.conversation.agent.name}
    paragraphs = [_quoted(event, agent["agent"]) for event in unseen[:MOST_QUOTED]]
    if len(unseen) > MOST_QUOTED:
        paragraphs.append(_("There are more messages in the conversation."))
    stop_link = reply_links.to_stop(left, language)
    footer = [
        *_way_back(left),
        "",
        _("This address was left in a chat with %(agent)s. To stop these e-mails:") % agent,
        stop_link,
    ]
    mail.record(
        left.conversation,
        left.address,
        _("New reply from %(agent)s") % agent,
        "\n\n".join(paragraphs),
        private=mail.Private("\n".join(footer), stop_link),
    )


def _way_back(left: ReplyAddress) -> list[str]:
    if not reply_links.may_return(left):
        return [_("To answer, sign in and open the chat in the browser where you wrote to us.")]
    return [
        _("To answer, open the conversation. Anyone with this link can, so keep it to yourself:"),
        reply_links.to_return(left),
    ]


def _quoted(event: Event, agent_name: str) -> str:
    if log.APPROVAL in event.data:  # it may repeat the values that the visitor gave
        return _("Our team has dealt with your request. The result is in the conversation.")
    return f"{event.data.get('name') or agent_name}:\n{without_markdown(event.text)}"
