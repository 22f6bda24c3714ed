import pytest

from agentsite.bundles.importing import read_import
from guidelines.files import FileError
from guidelines.models import CannedResponse, Guideline

pytestmark = pytest.mark.django_db


def read(text):
    return read_import("faq.csv", text.encode(), "acme")


@pytest.mark.parametrize(
    "header",
    [
        "Q,A,Notes",
        "Question *,Answer (EN):,Notes",
        "Question,Answer,Answer (old)",
        "标准问题（必填）,答：,备注",
        "Tanya,Jawab,A",
    ],
)
def test_headings_are_read_as_people_write_them(header):
    read(f"{header}\nHours?,Nine,Eight").save(actor=None)
    assert Guideline.objects.get().condition == "Hours?"
    assert CannedResponse.objects.get().template == "Nine"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Question,Anwser\nHours?,Nine", ("row 1", "The header has no column answer.")),
        ("No,Jawaban\n1,Nine", ("row 1", "The header has no column question.")),
        ("问题,答案\n,九点", ("row 2, column 问题", "The condition is empty.")),
    ],
)
def test_a_fault_is_named_in_the_sheets_own_terms(text, problem):
    with pytest.raises(FileError) as refused:
        read(text)
    assert list(refused.value.problems) == [problem]


def test_a_missing_answer_and_a_repeated_question_are_pointed_out():
    assert read("Question,Answer\nSHIPPING,\nHours?,Nine\nhours,Ten").parsed.notices == [
        "Row 2 has no answer, and is left out.",
        "Rows 3 and 4 have the same question. Both are kept, so delete one.",
    ]


def test_a_question_becomes_its_button_unless_staff_have_worded_one():
    read("Q,A\nHours?,Nine\nParking?,Yes\nRETURNS,").save(actor=None)
    Guideline.objects.filter(condition="Parking?").update(label="Where to park")
    read("Q,A\nhours,Ten\nParking?,No").save(actor=None)
    assert set(Guideline.objects.values_list("label", flat=True)) == {"hours", "Where to park"}


def test_a_condition_in_staffs_words_is_not_shown_to_customers():
    read("condition,reply\nThe customer is a VIP,Welcome").save(actor=None)
    assert Guideline.objects.get().label == ""
