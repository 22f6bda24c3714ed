"""How often a model is shown the rule that must fire, beside the 20 that the search ranks best.

Usage: python -m benchmarks.rules_shown DATA [--sizes 150 300 800], where DATA holds star,
tau-airline, banking77 and clinc150. No model is asked. Rules have conditions and no examples,
and none is marked as always checked. A rule counts as held from the turn after it was first
shown, as with a model that judges rightly; "forgetting" is the same without that help.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import django
from rich.console import Console
from rich.table import Table

import agentsite  # noqa: F401  (it names the settings)
from benchmarks.rules_shown import material
from chat.engine import budget, recall
from chat.engine.ports import Rulebook
from chat.engine.situation import Situation
from chat.engine.values import Turn
from chat.engine.widening import widen


class Tally:
    """For one size of rulebook."""

    def __init__(self) -> None:
        self.hits: dict[str, list[tuple[bool, bool, bool]]] = defaultdict(list)
        self.costs: dict[str, list[float]] = defaultdict(list)

    async def play(self, turn: Turn, rulebook: Rulebook, held: list[str]) -> list[set[str]]:
        """The keys of the best 20, of all that are shown, and of those shown when forgetting."""
        situation = Situation(turn, rulebook.basics, 0)
        began = time.process_time()
        best, offers = await recall.recall(
            situation,
            rulebook,
            recall.query_for(situation, understands=True),
            recall.CANDIDATES,
            with_exits=False,
        )
        ranked = time.process_time()
        further = forgetting = await widen(situation, rulebook, best, offers)
        self.costs["Processor ms: ranking"].append(1000 * (ranked - began))
        self.costs["Processor ms: the rest"].append(1000 * (time.process_time() - ranked))
        if held:
            turn = turn.model_copy(update={"state": turn.state.model_copy(update={"held": held})})
            further = await widen(Situation(turn, rulebook.basics, 0), rulebook, best, offers)
        rules = [candidate.rule for candidate in best]
        self.costs["Rules shown"].append(len(rules + further))
        self.costs["Their tokens, estimated"].append(budget.tokens(rules + further))
        return [{rule.key for rule in rules + more} for more in ([], further, forgetting)]

    def cell(self, group: str) -> str:
        rates = (statistics.mean(column) for column in zip(*self.hits[group], strict=True))
        return " / ".join(f"{rate:.1%}" for rate in rates)


def measure(site: Any, options: argparse.Namespace, size: int) -> Tally:
    from chat.concurrency import loop
    from chat.workbench.rulebooks import rulebook_of
    from guidelines.search import searching

    searching._said.clear()  # or only the first size would pay for embedding the messages
    tally, folder = Tally(), options.data
    for language in options.languages:
        conversations = list(material.written(language))
        if language == "en":
            conversations += [*material.star(folder), *material.airline(folder)][:: options.every]
        needed = [condition for each in conversations for condition in each.conditions]
        conditions = material.rulebook(folder, language, needed, size)
        keys = {condition: f"rule-{n}" for n, condition in enumerate(conditions)}
        rules = [{"key": key, "condition": condition} for condition, key in keys.items()]
        agent = site.load(f"{language}-{size}", guidelines=rules)
        for conversation in conversations:
            due, held = [keys[condition] for condition in conversation.conditions], []
            for turn in conversation.turns:
                best, shown, forgetting = loop.run(tally.play(turn, rulebook_of(agent, None), held))
                held = [key for key in due if key in shown]
                groups = conversation.groups
                if turn is not conversation.turns[0]:  # the first is often a bare "Hello"
                    groups += (f"{groups[0]}: after the first message",)
                for group in groups:
                    tally.hits[group] += [(k in best, k in shown, k in forgetting) for k in due]
    return tally


def report(tallies: dict[int, Tally]) -> None:
    columns = (f"{size} rules" for size in tallies)
    table = Table("", "Due", *columns, caption="best 20 / shown / forgetting; medians of costs")
    first = next(iter(tallies.values()))
    for group, hits in sorted(first.hits.items()):
        table.add_row(group, str(len(hits)), *(tally.cell(group) for tally in tallies.values()))
    for name in first.costs:
        medians = (statistics.median(tally.costs[name]) for tally in tallies.values())
        table.add_row(name, "", *(f"{median:,.0f}" for median in medians))
    Console(width=150).print(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[150, 300, 800])
    parser.add_argument("--languages", nargs="+", default=material.LANGUAGES)
    parser.add_argument("--every", type=int, default=1, help="take every nth public dialogue")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["AGENTSITE_DATA_DIR"] = folder
        django.setup()
        from django.contrib.auth.models import User

        from agentsite.operations import installation
        from tests.support.site import Site

        installation.prepare()
        site = Site(User.objects.get())
        report({size: measure(site, options, size) for size in options.sizes})


if __name__ == "__main__":
    main()
