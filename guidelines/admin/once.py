"""A form that arrives twice, as after a double click, a retry or Back, is saved once."""

from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from guidelines.models.history import Submission
from guidelines.specs.base import digest

REMEMBERED = timedelta(days=1)
# Each differs from one opening of a page to the next.
PAGE_MARKS = {"csrfmiddlewaretoken", "opened"}
VISIT = "page_visit"  # the same when Back returns to a page
BUTTONS = {"_save", "_continue", "_addanother"}


def once(
    request: HttpRequest, save: Callable[[], HttpResponse], *, adds: bool = False
) -> HttpResponse:
    """`save` runs in a transaction, and answers with a redirect if it has saved."""
    if request.method != "POST" or not PAGE_MARKS & request.POST.keys():
        return save()
    visit = request.POST.get(VISIT) if adds else None
    sent = _digest(request, _typed(request, BUTTONS | PAGE_MARKS if visit else BUTTONS))
    with transaction.atomic():
        # A twin that is still being saved holds this row, so this one waits for its outcome.
        submission, is_new = Submission.objects.get_or_create(digest=sent)
        if not is_new:
            messages.info(request, _("This form was sent twice, and saved once."))
            return HttpResponseRedirect(submission.next_page)
        response = save()
        if transaction.get_rollback():
            return response
        if isinstance(response, HttpResponseRedirect):
            # The query may be a search for a customer's name.
            submission.next_page = response.url.partition("?")[0]
            submission.save()
            if visit and not Submission.objects.get_or_create(digest=_digest(request, visit))[1]:
                text = _(
                    "You had saved this form before, so this added a second one. If you meant "
                    "to correct the first, delete one of them."
                )
                messages.warning(request, text)
            Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED).delete()
        else:
            submission.delete()
    return response


def _typed(request: HttpRequest, leaving_out: set[str]) -> object:
    typed = sorted(pair for pair in request.POST.lists() if pair[0] not in leaving_out)
    return typed, [(file.name, file.size) for _, each in request.FILES.lists() for file in each]


def _digest(request: HttpRequest, what: object) -> int:
    sent = repr([request.user.pk, request.path, what])
    return digest(salted_hmac(__name__, sent).hexdigest())  # keyed: a form may hold a secret
