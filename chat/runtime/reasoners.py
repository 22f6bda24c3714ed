"""Which reasoner answers for an agent."""

from chat.endpoints import Routes, routes_in
from chat.engine.ports import Reasoner, Rulebook
from chat.reasoning.local import LocalReasoner
from chat.reasoning.model import ModelReasoner
from chat.runtime.rulebook import recalled
from guidelines.connections.specs import DEFAULT


async def for_rulebook(rulebook: Rulebook) -> Reasoner:
    finder = getattr(rulebook, "finder", None)
    routes = await recalled(routes_in, finder) if finder else Routes()
    return ModelReasoner(routes) if routes(DEFAULT) else LocalReasoner()
