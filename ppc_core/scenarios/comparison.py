"""The models that can be compared on one data set."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.scenarios.fields import MODEL_A, MODEL_B
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


@dataclass(frozen=True)
class Comparison:
    """`rivals` are by key. `left_out` says why the other models are not among them."""

    rivals: dict[str, Scenario]
    left_out: list[str]

    @classmethod
    def of(cls, scenario: Scenario, kept: Iterable[ModelChoice] = ()) -> "Comparison":
        """Those with the current model's outcome. They share its groups and predictor, so their checks match."""
        usable, left_out = {}, []
        for key, choice in scenario.models(kept).items():
            rival = replace(scenario, choice=choice, source="posterior")
            try:
                rival.model()
            except InputError as error:
                left_out.append(f"{choice.label} is left out. {error}")
            else:
                usable[key] = rival
        if not usable:
            raise InputError(" ".join(["No model suits these rows.", *left_out[:1]]))
        lead = usable.get(scenario.choice.key) or next(iter(usable.values()))
        outcome, rivals = lead.model().design.name, {}
        for key, rival in usable.items():
            if rival.model().design.name == outcome:
                rivals[key] = replace(rival, by=lead.columns.by, x=lead.columns.x)
        if others := [rival.choice.label for key, rival in usable.items() if key not in rivals]:
            left_out.append(f"Left out, since their outcome is not {outcome}: {'; '.join(others)}.")
        return cls(rivals, left_out)

    @property
    def labels(self) -> dict[str, str]:
        return {key: rival.choice.label for key, rival in self.rivals.items()}

    def pair(self, query: Query) -> list[Scenario]:
        """By default, the first model beside its repair."""
        first, last = next(iter(self.rivals)), next(reversed(self.rivals))
        repair = self.rivals[first].dataset.repair
        defaults = {MODEL_A: first, MODEL_B: repair if repair in self.rivals else last}
        return [self.rivals[query.preference(side, self.rivals, key)] for side, key in defaults.items()]
