"""The form in which a FROC study is entered. Streamlit's own table drops or rounds pasted cells without a word."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from pages.shared import browser, state
from ppc_core import InputError
from ppc_core.export.markup import Html, tag
from ppc_core.froc.draft import AXES, Draft, tidy, whole_number
from ppc_core.froc.pasting import paste, pasted_rows

TOTALS = {"n_lesions": "Lesions", "n_images": "Images"}


@dataclass
class Edits:
    done: int = 0  # the id of the last one that was applied


@dataclass
class Refusal:
    error: InputError | None = None  # of the last edit


def _box(at: str, label: str, text: str, is_wrong: bool = False, **attributes: str) -> Html:
    invalid = "true" if is_wrong else "false"
    box = tag("input", data_at=at, aria_label=label, aria_invalid=invalid, autocomplete="off", value=text, **attributes)
    return Html(box.removesuffix("</input>"))


def _number_box(at: str, label: str, text: str) -> Html:
    return _box(at, label, text, bool(text) and whole_number(text) is None, inputmode="numeric", kind="number")


def _names(draft: Draft, axis: str) -> Html:
    names, one = getattr(draft, axis), AXES[axis]
    chips = [
        tag(
            "span",
            _box(f"name {axis} {at}", f"Name of {one} {at + 1}", name, not name or name in names[:at]),
            tag("button", "×", type="button", data_at=f"remove {axis} {at}", aria_label=f"Remove {one} {name}")
            if len(names) > 1
            else "",
            kind="chip",
        )
        for at, name in enumerate(names)
    ]
    add = tag("button", "+ Add", type="button", data_at=f"add {axis}", aria_label=f"Add a {one}")
    if axis == "levels" and not draft.has_numbered_levels:
        chips.append(tag("button", "⇄ Reverse", type="button", data_at="reverse", aria_label="Reverse the levels"))
    size = tag(
        "label", tag("span", axis.capitalize()), _number_box(f"size {axis}", f"Number of {axis}", str(len(names)))
    )
    return tag("div", size, tag("div", *chips, add, kind="chips"), kind="line")


def _counts(draft: Draft) -> Html:
    rows, ends = [], {draft.order[0]: " (least sure)", draft.order[-1]: " (most sure)"}
    for row, (modality, reader, level) in enumerate(np.ndindex(draft.shape)):
        is_marked = len(ends) > 1 and row < len(draft.levels)  # in the first reader's rows
        labels = [(draft.levels[level] + (ends.get(level, "") if is_marked else ""), 1)]
        if level == 0:
            labels[:0] = [(name, len(draft.levels)) for name in (draft.modalities[modality], draft.readers[reader])]
        cells = [tag("th", name, rowspan=span, data_at=f"label {row} {at}") for at, (name, span) in enumerate(labels)]
        for place in (2 * row, 2 * row + 1):
            cells.append(tag("td", _number_box(f"count {place}", draft.count_name(place), draft.counts[place])))
        rows.append(tag("tr", *cells, kind="" if level else "first"))
    head = tag(
        "tr", *(tag("th", name, scope="col") for name in ("Modality", "Reader", "Level", "Hits", "False alarms"))
    )
    return tag("div", tag("table", tag("thead", head), tag("tbody", *rows)), kind="counts")


def _form(draft: Draft) -> Html:
    totals = [
        tag("label", tag("span", label), _number_box(f"total {name}", label, getattr(draft, name)))
        for name, label in TOTALS.items()
    ]
    return tag(
        "div", tag("div", *totals, kind="line"), *(_names(draft, axis) for axis in AXES), _counts(draft), kind="draft"
    )


def _edited(draft: Draft, action: str, at: str, text: str) -> Draft:
    """An edit of a box that is no longer there changes nothing."""
    match at.split():
        case ["count", place] if int(place) < len(draft.counts):
            return paste(draft, int(place), text) if action == "paste" else draft.with_count(int(place), text)
        case ["name", axis, place] if int(place) < len(getattr(draft, axis)):
            names = [cell for row in pasted_rows(text) for cell in row if cell] if action == "paste" else [text]
            return draft.renamed(axis, int(place), list(dict.fromkeys(names)))
        case ["remove", axis, place] if tidy(text) in getattr(draft, axis):
            # By its name first, since another removal may have moved it.
            places = [each for each, name in enumerate(getattr(draft, axis)) if name == tidy(text)]
            return draft.without(axis, int(place) if int(place) in places else places[0])
        case ["reverse"]:
            return draft.with_levels_in(draft.order[::-1])
        case ["add", axis]:
            return draft.resized(axis, len(getattr(draft, axis)) + 1)
        case ["size", axis]:
            size = whole_number(tidy(text))
            if size is None:
                raise InputError(f"The number of {axis} is “{tidy(text)}”; it must be a whole number.")
            return draft.resized(axis, size)
        case ["total", name] if name in TOTALS:
            return replace(draft, **{name: tidy(text)})  # type: ignore[arg-type]
    return draft


def editor(draft: Draft, change: Callable[[Callable[[Draft], Draft]], None]) -> None:
    """`change` applies a function to the draft on show."""
    edits = state.note(Edits)

    def apply(sent: list[dict[str, Any]]) -> None:
        state.screen_note(Refusal).error = None
        for edit in sent:
            if edit["id"] > edits.done:
                edits.done = edit["id"]
                try:
                    change(partial(_edited, action=edit["action"], at=edit["at"], text=edit["text"]))
                except InputError as error:
                    state.screen_note(Refusal).error = error

    browser.mount("draft", "draft", {"html": str(_form(draft)), "done": edits.done}, apply)
