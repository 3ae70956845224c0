import io
import zipfile

import ppc_core as ppc
from tests.browser.conftest import Visitor
from tests.test_explore import custom_model


def test_a_custom_model_opens_for_whoever_has_the_address(browser):
    model = custom_model()
    with ppc.explore(model, browser=False) as app, browser.new_context() as owner, browser.new_context() as other:
        address, link = app.url.rsplit("/", 1)
        visitor = Visitor(owner.new_page(), address).open(link)
        visitor.sees(ppc.check(ppc.fit(model).replicate(), "max(y)").p_text).sees_charts()
        visitor.view("Model and priors").sees("rate ~ gamma(2, 1)").view("Export")
        assert "check.py" in zipfile.ZipFile(io.BytesIO(visitor.download("Script"))).namelist()
        assert "check.R" in zipfile.ZipFile(io.BytesIO(visitor.download("R code"))).namelist()
        visitor.go("Compare").sees("leave-one-out score")
        link = visitor.link
        visitor.go("Your data").sees("your model of deaths").click("Check it").sees("Overview")
        Visitor(other.new_page(), address).open(link).sees("Open the address that ppc.explore printed")
    assert not app.is_running
