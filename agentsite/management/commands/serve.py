import gc
import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from agentsite import demos
from agentsite.demos import removing
from agentsite.management.base import PreparedCommand
from agentsite.operations import installation
from guidelines.connections import language_models
from guidelines.index import current, english
from guidelines.index.embedders import EmbeddingError
from guidelines.models import Agent

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(PreparedCommand):
    help = "Sets up whatever is missing, then serves the admin, the chat and the API."
    waits_for_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8800)
        parser.add_argument("--no-demos", action="store_true", help="start a new site empty")

    def handle(self, *args: Any, host: str, port: int, no_demos: bool, **options: Any) -> None:
        gc.collect()  # what migrating has left, before the models need the room
        port = _free_port(host, port)
        shown = "127.0.0.1" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        if host in EVERY_ADDRESS and not os.environ.get("AGENTSITE_ALLOWED_HOSTS"):
            settings.ALLOWED_HOSTS.append("*")
        settings.ALLOWED_HOSTS.append(shown)
        address = f"http://{shown}:{port}"
        if not settings.PUBLIC_URL_IS_GIVEN:
            settings.PUBLIC_URL = address
        with installation.exclusively():
            if not no_demos and removing.are_due():
                demos.load()
        try:
            current.configured_embedder().embed(["hello"])  # a first run downloads the model here
        except EmbeddingError as error:
            self.stderr.write(f"{error}\nThe admin works; indexing waits until this is mended.")
        else:
            english.available()

        from agentsite.asgi import application
        from agentsite.operations.server import Server

        slugs = list(Agent.objects.values_list("slug", flat=True)[:10])
        has_model = language_models.has_model()
        connection.close()  # this thread becomes the event loop, and never uses it again
        # What is loaded by now stays, so the collector need not pause turns to look through it.
        gc.freeze()
        Server(
            application, host, port, ready=lambda: self._announce(address, slugs, has_model)
        ).run()

    def _announce(self, address: str, slugs: list[str], has_model: bool) -> None:
        self.stdout.write(f"Admin: {address}/admin/")
        for slug in slugs:
            self.stdout.write(f"Chat:  {address}/chat/{slug}/")
        if not has_model:
            self.stdout.write(
                "No language model is set, so agents answer with canned responses only. "
                "Connect one in the admin, or set OPENAI_API_KEY or OPENAI_BASE_URL."
            )
        self.stdout.flush()


def _free_port(host: str, port: int) -> int:
    """Tried before anything slow starts, so that a busy port is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None
