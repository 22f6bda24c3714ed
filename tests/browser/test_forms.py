import json
import random

from playwright.sync_api import expect

from tests.support.browsers import log_in, work_on

LIMIT = 2**63 - 1  # which JavaScript would round
NESTED = {"type": "object", "properties": {"n": {"type": "integer", "maximum": LIMIT}}}
CHOICES = {"oneOf": [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": NESTED}}]}
WORDS = {
    "type": ["string", "integer", "array", ["string", "null"]],
    "enum": [["a", "b"], [1, 2], [" a", ""]],
    "pattern": ["ORD-[0-9]+", "^[A-Z]{6}$"],
    "format": ["date", "uuid"],
    "items": [{"type": "string"}, NESTED],
    "x-free-text": [True, False],
    "default": [None, 0.1],
}
THROUGH_ROWS = """async (texts) => {
  const { read, write } = await import("/static/guidelines/parameters/schema.js");
  return texts.map((parameters) => {
    const table = read({ parameters, bind: "", prefill: "" });
    for (const row of table.rows) for (const kind of ["flag", row.kind]) row.setKind(kind);
    return write(table).parameters;
  });
}"""


def any_schema(pick):
    def part():
        return {
            word: pick.choice(WORDS[word]) for word in pick.sample([*WORDS], pick.randint(0, 3))
        }

    names = pick.sample(["a", "7", "__proto__", "b: c", "订单"], pick.randint(1, 4))
    required = pick.sample(names, pick.randint(0, len(names)))
    return {"properties": {name: part() for name in names}, "required": required, "title": "T"}


def test_a_tool_is_made_in_rows_and_its_fields_are_tried_before_saving(server, service, page):
    service.routes["/parcels/PC-7"] = {"fee": 45.5, "due": "2027-01-24"}
    tools = [
        {"key": "track", "url": service.url, "parameters": {"properties": {"more": NESTED}}},
        {"key": "rich", "url": service.url, "parameters": CHOICES},
    ]
    rule = {"key": "r", "condition": "They ask about a parcel", "examples": ["where is PC-1?"]}
    slug = server.load(tools=tools, guidelines=[rule])

    def stored(section, key):
        return server.api("GET", f"agents/{slug}/{section}/{key}/").json()

    def edit(model, key):
        page.goto(f"{server.url}/admin/guidelines/{model}/")
        page.locator("#result_list tbody tr", has_text=key).get_by_role("link").first.click()

    def save():
        page.click("[name=_continue]")
        expect(page.get_by_text("was changed successfully")).to_be_visible()

    log_in(page, server)
    work_on(page, server, slug)
    edit("tool", "rich")
    expect(page.get_by_text("Rows cannot show these parameters")).to_be_visible()
    page.fill("#id_description", "Edited.")
    save()
    assert stored("tools", "rich")["parameters"] == CHOICES
    schemas = [any_schema(random.Random(seed)) for seed in range(200)]
    returned = page.evaluate(THROUGH_ROWS, [*map(json.dumps, schemas)])
    assert [*map(json.loads, returned)] == schemas

    edit("tool", "track")
    expect(page.locator("#id_parameters")).to_be_hidden()
    page.locator("#id_url").press("End")
    page.locator("#id_url").press_sequentially("/parcels/{parcel_id}")
    page.get_by_role("group", name="parcel_id").get_by_label("Letters before").fill("PC-")
    page.get_by_role("button", name="Add a parameter").click()
    added = page.locator(".parameter").last
    added.get_by_label("Name").fill("who")
    added.get_by_label("Required").uncheck()
    added.get_by_label("Comes from").select_option(label="The record, always")
    added.get_by_label("Field").select_option(label="The customer's name")
    save()
    tool, code = stored("tools", "track"), {"type": "string", "pattern": "^PC-[0-9]+$"}
    properties = {"more": NESTED, "parcel_id": code, "who": {"type": "string"}}
    assert tool["parameters"] == {"properties": properties, "required": ["parcel_id"]}
    assert tool["bind"] == {"who": "customer.name"}
    page.get_by_text("Edit as JSON Schema").click()
    assert json.loads(page.input_value("#id_parameters")) == tool["parameters"]

    page.get_by_role("link", name="Try it").click()
    page.get_by_label("parcel_id").fill("PC-7")
    page.get_by_role("button", name="Run").click()
    page.get_by_role("button", name="Keep as the sample result").click()
    expect(page.get_by_text("Its fields can now be picked")).to_be_visible()

    edit("guideline", "about a parcel")
    page.get_by_text("Insert a field").click()
    page.get_by_role("button", name="$45.50").click()
    page.keyboard.type(", due ")
    page.get_by_role("button", name="January 24, 2027").click()
    page.get_by_label("Message to try").fill("where is PC-7?")
    page.keyboard.press("Enter")
    expect(page.locator(".try-turn .bubble.agent")).to_contain_text("$45.50, due January 24, 2027")
    expect(page.locator(".try-verdict")).to_contain_text("It did fire")
    assert stored("guidelines", "r")["canned_responses"] == []


def test_back_and_save_adds_nothing_twice_unless_the_form_is_changed(server, page):
    slug = server.load()
    log_in(page, server)
    work_on(page, server, slug)
    page.goto(f"{server.url}/admin/guidelines/guideline/add/")

    def save(told):
        page.click("[name=_save]")
        expect(page.locator("#main")).to_contain_text(told)
        page.go_back()
        return server.api("GET", f"agents/{slug}/guidelines/").json()["count"]

    page.fill("#id_condition", "They ask for a map")
    page.fill("#id_reply", "Here it is.")
    assert save("added successfully") == 1
    assert save("sent twice, and saved once") == 1
    page.fill("#id_condition", "They ask for a street map")
    assert save("this added a second one") == 2
