"""A 20-minute lecture, as links."""

import tomllib
from dataclasses import dataclass
from urllib.parse import parse_qsl

from ppc_core.lessons import FOLDER


@dataclass(frozen=True)
class Stop:
    minutes: int
    title: str
    say: str
    page: str
    state: str
    verdict: str

    @property
    def values(self) -> dict[str, str]:
        return dict(parse_qsl(self.state))


GUIDE = [Stop(**stop) for stop in tomllib.loads((FOLDER / "guide.toml").read_text(encoding="utf-8"))["stops"]]
