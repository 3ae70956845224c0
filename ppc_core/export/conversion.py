"""Vega-Lite into a picture. It imports little, so that a process of its own can do it."""

from collections.abc import Callable
from typing import Any

Convert = Callable[[dict[str, Any], str], bytes]


def convert(spec: dict[str, Any], form: str) -> bytes:
    import vl_convert  # slow to import, and seldom needed

    if form == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
