"""A lecture as a list of links: the bundled one, or a course's own."""

from dataclasses import dataclass
from pathlib import Path

from ppc_core.language.evaluation import unknown
from ppc_core.lessons import FOLDER
from ppc_core.lessons.lesson import lesson_files, lesson_named
from ppc_core.lessons.links import require_suited, require_valid, values_of
from ppc_core.scenarios.fields import LESSON, MODES, SCREENS, STOP, Link, only
from ppc_core.settings import Settings


@dataclass(frozen=True)
class Stop:
    """`verdict` is what its check must show for the words to be true. The tests hold the bundled stops to it."""

    title: str
    state: str = ""
    page: str = "check"
    say: str = ""
    minutes: int = 0
    verdict: str = ""

    @property
    def values(self) -> Link:
        return values_of(self.state)


@dataclass(frozen=True)
class Demo:
    stops: tuple[Stop, ...]
    title: str = "The course's demo"


def read_demo(path: Path) -> Demo:
    return Settings.read(path).build(Demo)


def proofread_demo(path: Path) -> None:
    settings = Settings.read(path)
    if not settings["stops"].value:
        raise settings["stops"].error("A demo needs at least one stop.")
    for stop in settings["stops"]:
        if stop["page"].value is not None:
            stop["page"].require_one_of(SCREENS, "page")
        state = stop["state"].value or ""
        with stop["state"].blamed():
            require_valid(state)
            require_suited(state, stop["page"].value or Stop.page)
            wanted = values_of(state).get(LESSON.key)
            if wanted and not lesson_named(wanted, lesson_files()):
                raise unknown("lesson", wanted, list(lesson_files()))


BUNDLED = read_demo(FOLDER / "guide.toml")
GUIDE = BUNDLED.stops
DEMOS = [BUNDLED]  # a course's follows, so that the bundled stops keep their numbers


def numbered(demo: Demo) -> dict[int, Stop]:
    """By the numbers that links give them."""
    before = sum(len(each.stops) for each in DEMOS[: DEMOS.index(demo)])
    return dict(enumerate(demo.stops, before + 1))


def stops_around(number: int) -> dict[int, Stop]:
    """Those of the demo that has this stop, or none."""
    return next((stops for stops in map(numbered, DEMOS) if number in stops), {})


def link_of(number: int, stop: Stop, current: Link) -> Link:
    """In the modes that the lecturer has chosen, but not those that only the stop on show asked for."""
    shown = current.get(STOP.key, "")
    left = stops_around(int(shown)).get(int(shown)) if shown.isdecimal() else None
    modes = {key: text for key, text in only(current, MODES).items() if not left or key not in left.values}
    return modes | stop.values | {STOP.key: str(number)}
