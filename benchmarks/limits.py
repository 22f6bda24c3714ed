"""How long another agent's customer waits while the server works on one costly input.

Usage: python -m benchmarks.limits [--rounds N] [--only WORD]. Linux only. The server runs on SQLite
with no language model, under a cap on its memory. Each round times the customer alone, and then
again and again from when the input is sent until it is answered. An import is long, so there
customers arrive at a steady rate: before it, until it is saved, and while it is indexed.
"""

import argparse
import io
import itertools
import math
import re
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import openpyxl
import psutil

from benchmarks.measuring import Timer, add_lock_option, timing
from tests.support.server import PASSWORD, Server
from tests.support.web_service import WebService

MEMORY_ROOM = 2 << 30  # bytes that it may allocate beyond what it has at the start
ROWS = 9000
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
NESTED = r"^([a-z0-9]+[.-]?)+@[a-z]+\.com$"
JOINS = '{{ "abcdefghij"' + '|join("abcdefghij")' * 8 + " }}"
DOUBLE_LOOP = (
    "{% for a in tools.look.rows %}{% for b in tools.look.rows %}"
    "{% if a.n == b.n + 10000 %}Twice{% endif %}{% endfor %}{% endfor %}"
)
ASKED = "where is my parcel"
IMPORT = "Import of 10,000 rows"
ARRIVAL_SECONDS = 0.3
USUAL_SECONDS = 6

Input = Callable[[], str]  # sends it, and says what came of it
_messages = itertools.count()  # so that no search is remembered


def parcel_agent(server: Server, url: str, pattern: str = "", reply: str = "Found.") -> str:
    code = {"properties": {"code": {"type": "string", "pattern": pattern}}, "required": ["code"]}
    tool = {"key": "look", "method": "GET", "url": url, "parameters": code if pattern else {}}
    rule = {"key": "where", "condition": "Asks where a parcel is", "action": "Look it up."}
    rule |= {"examples": [ASKED, f"{ASKED} 12345"], "tools": ["look"], "canned_responses": ["said"]}
    responses = [{"key": "said", "template": reply}]
    return server.load(tools=[tool], guidelines=[rule], canned_responses=responses)


def chat(server: Server, slug: str, message: str) -> Input:
    def send() -> str:
        answer = server.post(f"agents/{slug}/chat/", message=message)
        cause = re.search(r"This takes more than [\w.,]+ \w+", str(answer["trace"]))
        return cause[0] if cause else answer["reply"]

    return send


def preview(server: Server) -> Input:
    http = httpx2.Client(base_url=server.url, timeout=600, trust_env=False)

    def post(path: str, **form: str) -> httpx2.Response:
        return http.post(path, data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})

    http.get("/admin/login/")
    post("/admin/login/", username="admin", password=PASSWORD)
    serial = itertools.count()  # so that no answer is remembered
    return lambda: post("/admin/preview/?agent=1", template=f"{next(serial)}{JOINS}").json()[
        "error"
    ]


def upload(server: Server, content: bytes, media_type: str) -> Input:
    serial = itertools.count()

    def send() -> str:
        headers = {"Authorization": f"Token {server.token}", "Content-Type": media_type}
        path = f"/api/v1/agents/uploaded-{next(serial)}/import/"
        response = server.http.post(path, content=content, headers=headers)
        return "imported" if response.is_success else response.text

    return send


def one_long_row() -> bytes:
    plain, packed = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(plain)
    row = b"<sheetData><row>" + b"<c><v>1</v></c>" * 3_000_000 + b"</row></sheetData>"
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(
                name, re.sub(rb"<sheetData ?/>|<sheetData></sheetData>", row, old.read(name))
            )
    return packed.getvalue()


def long_sheet() -> bytes:
    rows = (f"r{n},The customer asks about item {n},Tell them about it." for n in range(10_000))
    return "\n".join(["key,condition,action", *rows]).encode()


def customer(server: Server) -> None:
    message = f"what is your return policy? ({next(_messages)})"
    assert not server.post("agents/shop/chat/", message=message)["trace"]["error"]


def compared(usual: Timer, during: Timer) -> str:
    before, after = usual.at(50), during.at(50)
    return (
        f"{before:.0f} ms alone, {after:.0f} ms meanwhile ({after / before:.2f} times); "
        f"p90 {usual.at(90):.0f} and {during.at(90):.0f} ms; slowest {usual.at(100):.0f} and "
        f"{during.at(100):.0f} ms, of {len(usual.milliseconds)} and {len(during.milliseconds)}"
    )


def measure(server: Server, send: Input, rounds: int) -> str:
    usual, during, own = Timer(), Timer(), Timer()
    with ThreadPoolExecutor(1) as sender:
        for _ in range(rounds):
            for _ in range(3):
                usual(customer, server)
            sent = sender.submit(own, send)
            during(customer, server)
            while not sent.done():
                during(customer, server)
            outcome = sent.result()
    return f"{compared(usual, during)}. The input took {own.at(50):.0f} ms: {outcome[:150]}"


def arrivals(server: Server, timer: Timer, is_over: Callable[[], bool], seconds: float) -> None:
    """Customers come by the clock, so that a stall meets as many of them as any other moment."""
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(64) as customers:
        sent = []
        while not is_over() and time.monotonic() < until:
            sent.append(customers.submit(timer, customer, server))
            time.sleep(ARRIVAL_SECONDS)
    for each in sent:
        each.result()


def measure_import(rounds: int, index_seconds: float) -> Iterator[str]:
    """Each round has a server of its own, as the last one's would still be indexing."""
    usual, saving, indexing, own = Timer(), Timer(), Timer(), Timer()
    peaks = []
    for _ in range(rounds):
        with capped_server() as server, ThreadPoolExecutor(1) as sender:
            arrivals(server, usual, lambda: False, USUAL_SECONDS)
            sent = sender.submit(own, upload(server, long_sheet(), "text/csv"))
            arrivals(server, saving, sent.done, math.inf)
            assert sent.result() == "imported"
            arrivals(server, indexing, lambda: not server.health()["index_backlog"], index_seconds)
            peaks.append(peak_memory(server))
            left = server.health()["index_backlog"]
    yield f"{IMPORT}: {compared(usual, saving)}. The input took {own.at(50):.0f} ms"
    yield f"Its indexing: {compared(usual, indexing)}. Rows left in the last round: {left}"
    yield f"Those servers' peak: {max(peaks)} MB"


def measure_others(rounds: int, only: str) -> Iterator[str]:
    with WebService() as service, capped_server() as server:
        yield f"The server after its first chats: {peak_memory(server)} MB"
        service.routes["/rows"] = {"rows": [{"n": n} for n in range(ROWS)]}
        url, digits = f"{service.url}/rows", f"{ASKED} {'1234567890' * 4}"
        inputs: dict[str, Callable[[], Input]] = {
            "Nested pattern": lambda: chat(server, parcel_agent(server, url, NESTED), digits),
            "Pattern that RE2 cannot run": lambda: chat(
                server, parcel_agent(server, url, r"^(?=.)(\d|\d\d|\d{3})+\1[a-z]$"), digits
            ),
            "Preview of eight joins": lambda: preview(server),
            "Double loop": lambda: chat(
                server, parcel_agent(server, url, reply=DOUBLE_LOOP), ASKED
            ),
            "Baseline, the same result with no loop": lambda: chat(
                server, parcel_agent(server, url), ASKED
            ),
            "Workbook of one long row": lambda: upload(server, one_long_row(), XLSX),
        }
        for name, prepare in inputs.items():
            if re.search(only, name):
                yield f"{name}: {measure(server, prepare(), rounds)}"
        yield f"The server's peak: {peak_memory(server)} MB"


@contextmanager
def capped_server() -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        cap = psutil.Process(server.process.pid).memory_info().data + MEMORY_ROOM
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
        for _ in range(3):  # the first are slow, and would flatter what follows
            customer(server)
        yield server


def peak_memory(server: Server) -> int:
    """In MB, with its child processes."""
    main = psutil.Process(server.process.pid)
    states = (Path(f"/proc/{p.pid}/status").read_text() for p in [main, *main.children(True)])
    return sum(int(re.findall(r"VmHWM:\s+(\d+)", state)[0]) for state in states) >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--imports", type=int, default=3, help="rounds of the import")
    parser.add_argument("--index-seconds", type=float, default=30, help="to watch its indexing")
    parser.add_argument("--only", default="", help="a pattern for the inputs' names")
    add_lock_option(parser)
    options = parser.parse_args()
    with timing(options.lock):
        for line in measure_others(options.rounds, options.only):
            print(line, flush=True)
        if re.search(options.only, IMPORT):
            print("\n".join(measure_import(options.imports, options.index_seconds)))


if __name__ == "__main__":
    main()
