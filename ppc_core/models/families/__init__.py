"""The families on offer. To add one, write a subclass of `Family` in a new file of this folder."""

import re
from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules

from ppc_core.errors import InputError, listing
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


_BY_SPELLING = {name: family for family in FAMILIES.values() for name in (family.name, *family.aliases)}


def family_named(name: str) -> Family:
    """It takes brms's names too, in any letter case, and with empty brackets."""
    spelling = re.sub(r"[\s.-]+", "_", str(name).strip().removesuffix("()").lower())
    if spelling not in _BY_SPELLING:
        close = get_close_matches(spelling, _BY_SPELLING, n=1)
        hint = f" Did you mean {_BY_SPELLING[close[0]].name}?" if close else ""
        raise InputError(f"There is no family “{name}”.{hint} Choose from: {listing(FAMILIES, len(FAMILIES))}.")
    return _BY_SPELLING[spelling]
