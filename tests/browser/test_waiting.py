"""Dragging, results that sharpen, and work that is stopped."""

from playwright.sync_api import expect

from tests.fresh import fresh_p

SIZES = 11  # on the slider of the lecture's data


def hold_slider(visitor):
    """Gives a function that moves it to a place."""
    track, mouse = visitor.page.get_by_test_id("stSlider").get_by_role("group").bounding_box(), visitor.page.mouse
    middle = track["y"] + track["height"] / 2
    mouse.move(track["x"] + track["width"] - 6, middle)
    mouse.down()
    return lambda place: mouse.move(track["x"] + 6 + (track["width"] - 12) * place / (SIZES - 1), middle, steps=3)


def test_a_drag_shows_each_size_and_leaves_one_step(visit):
    visitor = visit("?stat=max")
    steps, move = visitor.page.evaluate("history.length"), hold_slider(visitor)
    for place, n in ((8, "200"), (6, "100"), (10, "345"), (4, "50")):
        move(place)
        expect(visitor.verdict).to_contain_text(fresh_p(stat="max", n=n))
        assert visitor.link == "?stat=max"
    visitor.page.mouse.up()
    visitor.page.wait_for_url("**n=50")
    visitor.settled().shows(**{"Sample size": "50"}).sees("50 children").sees_charts(3)
    assert visitor.page.evaluate("history.length") == steps + 1
    expect(visitor.back().verdict).to_contain_text(fresh_p(stat="max"))

    move = hold_slider(visitor)
    move(6)
    expect(visitor.verdict).to_contain_text(fresh_p(stat="max", n="100"))
    move(10)
    visitor.page.mouse.up()
    expect(visitor.verdict).to_contain_text(fresh_p(stat="max"))
    assert visitor.settled().link == "?stat=max"


def test_a_large_check_shows_a_chart_before_its_p_and_can_be_stopped(visit):
    visitor = visit()
    visitor.page.goto(f"{visitor.address}/?data=extra_zeros&n=5000&stat=max&draws=20000")
    visitor.sees("A first look, from").sees_charts(1)
    expect(visitor.verdict).not_to_contain_text("p = 0")
    for stop in (".st-key-stop-work button", "[data-testid=stStatusWidget] button"):  # ours, and Streamlit's
        visitor.page.locator(stop).dispatch_event("click")
        visitor.sees("Stopped before the results were ready").settled().shows(**{"Sample size": "5,000"})
        visitor.page.get_by_role("button", name="Go on").click()
        expect(visitor.page.locator(".st-key-stop-work button")).to_be_visible()
    visitor.page.get_by_role("slider").first.press("Home")
    visitor.settled().sees("10 simulated observations").sees_charts(3)
    expect(visitor.page.get_by_role("button", name="Stop")).to_have_count(0)


def test_reading_a_large_upload_can_be_stopped(visit):
    visitor = visit("your_data")
    content = b"y" + b"".join(b",x%d" % at for at in range(1999)) + b"\n" + (b"1" + b",a" * 1999 + b"\n") * 1300
    visitor.page.locator("input[type=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
    )
    visitor.click("Stop").sees("Stopped before the results were ready")
    visitor.click("Remove file").sees("FROC studies go on the FROC page")


def test_a_size_between_the_marks_stays_one_of_them(visit):
    slider = (visitor := visit("?n=77")).page.get_by_role("slider")
    slider.press("ArrowLeft")
    visitor.settled().shows(**{"Sample size": "75"})
    expect(slider).to_be_focused()
    visitor.page.keyboard.press("ArrowRight")
    visitor.settled().sees("77 children")
