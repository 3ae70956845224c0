"""Dates, times and durations in text."""

import re

import pandas as pd

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?)\.?"
)
DAY, YEAR, SHORT_YEAR = "[0-9]{1,2}(?:st|nd|rd|th)?", "[12][0-9]{3}", "[0-9]{2}"
MONTH_NUMBER, RECENT_YEAR = "(?:0?[1-9]|1[0-2])", "(?:19|20)[0-9]{2}"  # 1/1280 is a dilution
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? +"
MONTH_AND_SHORT_YEAR = f"{MONTH}-{SHORT_YEAR}"  # as Excel shows a month
CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
TIME = rf",?[ T]+{CLOCK} ?(?:[ap]m)?"
ZONE = r" ?(?:Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)"
ISO = rf"{YEAR}-[0-9]{{2}}-[0-9]{{2}}(?:[ T]{CLOCK}(?:{ZONE})?)?"
DURATION = r"[0-9]{1,6}:[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?"
# Each form, with the order of its parts. Where there are two orders, the one with the day first comes first.
FORMS = {
    f"{YEAR}[-/.]{DAY}[-/.]{DAY}": ("%Y %m %d",),
    f"{DAY}[-/.] ?{DAY}[-/.] ?{YEAR}": ("%d %m %Y", "%m %d %Y"),
    f"{DAY}/{DAY}/{SHORT_YEAR}|[0-9]{{2}}[-.][0-9]{{2}}[-.]{SHORT_YEAR}": ("%d %m %y", "%m %d %y"),
    rf"{DAY}[-/. ]*{MONTH}[-/, ]*{YEAR}": ("%d %b %Y",),
    rf"{DAY}[-/. ]*{MONTH}[-/, ]*{SHORT_YEAR}": ("%d %b %y",),
    f"{MONTH}[-/ ]{DAY}[-/, ]+{YEAR}": ("%b %d %Y",),
    f"{YEAR}[-/ ]{MONTH}[-/ ]{DAY}": ("%Y %b %d",),
    f"{MONTH}[-/ ]{YEAR}": ("%b %Y",),
    MONTH_AND_SHORT_YEAR: ("%b %y",),
    f"{YEAR}[-/ ]{MONTH}": ("%Y %b",),
    f"{YEAR}[-/](?:0[1-9]|1[0-2])": ("%Y %m",),
    f"{MONTH_NUMBER}[-/]{RECENT_YEAR}": ("%m %Y",),
}
ANY_DATE = f"(?:{ISO})|(?:{WEEKDAY})?(?:{'|'.join(FORMS)})(?:{TIME})?"
LIKE_DATE = f"{ANY_DATE}|(?:{WEEKDAY})?(?:{DAY}[-/. ]*{MONTH}|{MONTH}[-/ ']*[0-9]).*"


def is_date(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(ANY_DATE, case=False)


def date_readings(cells: pd.Series) -> list[pd.Series]:
    """The cells as dates in the form of the first, with NaT for those that do not fit it.

    A form such as 01/02/2024 has two readings, day first and month first. Other text has none.
    """
    first = next(iter(cells[:1]), "")
    if re.fullmatch(DURATION, first):
        return [pd.to_timedelta(cells.where(cells.str.fullmatch(DURATION)), errors="coerce")]
    if not re.fullmatch(ANY_DATE, first, re.IGNORECASE) or _are_seasons(cells):
        return []
    if re.fullmatch(ISO, first) and (fits := cells.str.fullmatch(ISO)).equals(is_date(cells)):
        zoned = bool(cells.str.contains(f"{CLOCK}{ZONE}$").any())
        texts = cells.where(fits).str.replace(" ?UTC", "Z", regex=True)
        return [pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=zoned)]
    codes, distinct = pd.factorize(cells)  # dates repeat, and parsing is slow
    return [dates.take(codes).set_axis(cells.index) for dates in _by_form(pd.Series(distinct))]


def _by_form(cells: pd.Series) -> list[pd.Series]:
    cells = cells.str.replace(f"^{WEEKDAY}", "", case=False, regex=True)
    days = cells.str.replace(f"{TIME}$", "", case=False, regex=True)
    for form, orders in FORMS.items():
        if re.fullmatch(form, days[0], re.IGNORECASE):
            parts = _parts(days.where(days.str.fullmatch(f"(?:{form})", case=False)))
            clock = _time_of_day(cells, days)
            return [pd.to_datetime(parts, format=order, errors="coerce") + clock for order in orders]
    return []


def _are_seasons(cells: pd.Series) -> bool:
    """2010-11 beside 2011-12 is a school year, not November."""
    if not cells.str.fullmatch(f"{YEAR}[-/][0-9]{{2}}").all():
        return False
    return bool(((cells.str[:4].astype(int) + 1) % 100 == cells.str[5:].astype(int)).all())


def _parts(days: pd.Series) -> pd.Series:
    """Day, month and year with one space between them, and months cut to three letters."""
    days = days.str.lower().str.replace("([0-9])(?:st|nd|rd|th)", r"\1", regex=True)
    days = days.str.replace("([a-z]{3})[a-z]*", r" \1 ", regex=True)
    return days.str.replace("[^0-9a-z]+", " ", regex=True).str.strip()


def _time_of_day(cells: pd.Series, days: pd.Series) -> pd.Series:
    """Midnight where a cell has no time, and NaT where it has an impossible one."""
    clock = cells.str.lower().str.replace(f"^.*?[ t]({CLOCK}) ?([ap]m)?$", r"\1\2", regex=True).where(cells != days)
    digits = clock.str.rstrip("apm").fillna("0:00")
    elapsed = pd.to_timedelta(digits.where(digits.str.count(":") > 1, digits + ":00"), errors="coerce")
    noon = pd.Timedelta(hours=12)
    elapsed = elapsed.mask(clock.str.endswith("am"), elapsed % noon)
    elapsed = elapsed.mask(clock.str.endswith("pm"), elapsed % noon + noon)
    return elapsed.where(elapsed <= 2 * noon)
