"""An import is planned with no lock held, so others write while it is."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from agentsite.bundles.importing import read_import
from chat.models import Customer
from guidelines.contents import Contents
from guidelines.files import FileError
from guidelines.models import Agent, Guideline, IndexJob, Revision
from guidelines.models.history import Draft
from guidelines.specs import Ref
from guidelines.writes import Change, drafts, write
from guidelines.writes.apply import UNLOCKED_ATTEMPTS
from tests.support.site import bundle

HOURS = {"key": "hours", "condition": "Asks when we open", "action": "Tell them."}
SHEET = b"key,condition,action\nhours,Asks when we open,Say nine.\nnew,Asks for a map,Send it."


def meanwhile(*steps):
    """For `progress`: after each planning, the next step runs on a connection of its own."""
    waiting = list(steps)

    def run(step):
        try:
            step()
        finally:
            connection.close()

    def progress(done, total):
        if waiting and done == total:
            with ThreadPoolExecutor(1) as other:
                other.submit(run, waiting.pop(0)).result()

    return progress


def edit_hours(draft=None, **fields):
    def step():
        agent = Agent.objects.get(slug="acme")
        rule = drafts.contents_of(agent, draft).get("guidelines", "hours")
        write(agent, [Change.save(rule.edited(**fields))], actor=None, draft=draft)

    return step


def from_bundle(**sections):
    return read_import("bundle.json", json.dumps(bundle(**sections)).encode())


@pytest.mark.parametrize("edits", [1, UNLOCKED_ATTEMPTS])
def test_edits_made_meanwhile_are_kept(site, edits):
    agent = site.load(guidelines=[HOURS], index=False)
    steps = [edit_hours(priority=n + 1) for n in range(edits)]

    read_import("rules.csv", SHEET, "acme").save(actor=None, progress=meanwhile(*steps))

    rule = Guideline.objects.get(key="hours")
    assert (rule.action, rule.priority) == ("Say nine.", edits)
    imported = Revision.objects.filter(version=agent.rulebook_version + edits + 1)
    assert {revision.key for revision in imported} == {"hours", "new"}
    assert imported.get(key="hours").before["priority"] == edits


def test_an_edit_to_the_draft_since_the_file_was_read_is_kept(site):
    agent = site.load(guidelines=[HOURS], index=False)
    draft = Draft.objects.create(agent=agent, title="Winter")
    pending = read_import("rules.csv", SHEET, "acme", draft)
    edit_hours(Draft.objects.get(), priority=7)()

    pending.save(actor=None)

    rule = drafts.contents_of(agent, draft).get("guidelines", "hours")
    assert (rule.action, rule.priority) == ("Say nine.", 7)
    assert Guideline.objects.get().action == "Tell them."


def test_approval_that_is_switched_on_meanwhile_holds_the_import_back(site):
    agent = site.load(guidelines=[HOURS], index=False)
    change = Change.save(Contents(agent).settings().edited(requires_approval=True))
    progress = meanwhile(lambda: write(agent, [change], actor=None))

    written = read_import("rules.csv", SHEET, "acme").save(actor=None, progress=progress)

    assert written.draft.edits.count() == 2
    assert Guideline.objects.get().action == "Tell them."


def test_nothing_is_saved_if_what_it_uses_is_deleted_meanwhile(site):
    agent = site.load(canned_responses=[{"key": "nine", "template": "At nine."}], index=False)
    deletion = Change.delete(Ref("canned_responses", "nine"))
    pending = from_bundle(guidelines=[HOURS | {"canned_responses": ["nine"]}])

    with pytest.raises(FileError, match="There is no “nine”"):
        pending.save(actor=None, progress=meanwhile(lambda: write(agent, [deletion], actor=None)))
    assert not Guideline.objects.exists()


def test_history_keeps_what_a_chat_wrote_to_a_customer_meanwhile(site):
    site.load(customers=[{"key": "c", "name": "First"}], index=False)
    progress = meanwhile(lambda: Customer.objects.update(name="Second"))

    written = from_bundle(customers=[{"key": "c", "name": "Third"}]).save(
        actor=None, progress=progress
    )

    assert [(edit.before.name, edit.after.name) for edit in written.edits] == [("Second", "Third")]


def test_an_agent_that_is_made_meanwhile_is_not_made_again(site):
    progress = meanwhile(lambda: site.load(index=False))

    with pytest.raises(FileError, match="exists already"):
        read_import("rules.csv", SHEET, "acme").save(actor=None, progress=progress)
    assert not Guideline.objects.exists()


def test_rows_of_many_statements_are_one_change_and_all_queued(site):
    rows = [f"r{n},Asks about 第{n}号 at 100%s?,Tell them." for n in range(1100)]
    sheet = "\n".join(["key,condition,action", *rows]).encode()

    read_import("rules.csv", sheet, "acme").save(actor=site.user)

    assert Guideline.objects.get(key="r1099").condition == "Asks about 第1099号 at 100%s?"
    pks = sorted(Guideline.objects.values_list("pk", flat=True))
    assert sorted(IndexJob.objects.values_list("object_id", flat=True)) == pks
    made = Revision.objects.values_list("version", "actor_name", "note")
    assert list(made) == [(1, "admin", "Imported from rules.csv")] * 1101
