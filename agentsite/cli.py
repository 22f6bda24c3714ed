"""The `agentsite` command, which is also `manage.py`."""

import gc
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    # Or collecting takes a third of a command's start, and much of a turn: that makes thousands
    # of short-lived objects, and each open socket keeps hundreds.
    gc.set_threshold(20_000, 20, 20)
    try:
        import agentsite.settings  # noqa: F401  (Django would hide why settings cannot load)

        execute_from_command_line(["agentsite", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(f"Agentsite cannot start. {error}")
    except KeyboardInterrupt:
        sys.exit(130)
