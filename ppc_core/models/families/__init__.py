"""The families on offer. To add one, write a subclass of `Family` in a new file of this folder."""

from importlib import import_module
from pkgutil import iter_modules

from ppc_core.language.evaluation import unknown
from ppc_core.models.family import Family
from ppc_core.models.support import Support


def _discovered() -> list[Family]:
    """By the values that they can give, and then the simplest first."""
    modules = [import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__)]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    families = [each() for each in classes if issubclass(each, Family) and "name" in vars(each)]
    return sorted(
        families, key=lambda each: (list(Support).index(each.support), each.has_trials, len(each.parameters), each.name)
    )


FAMILIES = {family.name: family for family in _discovered()}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise unknown("family", str(name), list(FAMILIES))
    return FAMILIES[name]
