import html
import re

from guidelines.models import Tool


def test_a_tried_result_can_be_kept_as_the_sample(site, service, admin_client):
    service.routes["/booking"] = {"total": 120, "venue": 'The "Barn" <1>'}
    site.load(tools=[{"key": "booking", "url": f"{service.url}/booking"}])
    page = f"/admin/guidelines/tool/{Tool.objects.get().pk}/try/"
    tried = admin_client.post(page, {"run": ""}).text

    kept = html.unescape(re.search(r'name="sample" value="([^"]*)"', tried)[1])
    admin_client.post(page, {"sample": kept})

    assert Tool.objects.get().sample == service.routes["/booking"]
    assert len(service.received) == 1


def test_a_large_result_is_kept_as_its_first_rows(site, service, admin_client):
    rows = [{"unit": f"Unit {n}", "free": True} for n in range(5000)]
    service.routes["/units"] = {"units": rows}
    site.load(tools=[{"key": "units", "url": f"{service.url}/units"}])
    page = f"/admin/guidelines/tool/{Tool.objects.get().pk}/try/"
    tried = admin_client.post(page, {"run": ""}).text

    kept = html.unescape(re.search(r'name="sample" value="([^"]*)"', tried)[1])
    admin_client.post(page, {"sample": kept})

    assert Tool.objects.get().sample == {"units": rows[:20]}
