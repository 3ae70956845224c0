from playwright.sync_api import expect

NOTES = "Too few zeros.\n<script>alert(1)</script> *stays text*"


def box(visitor, label):
    return visitor.page.get_by_role("textbox", name=label, exact=True)


def test_a_report_holds_the_students_words_and_the_way_to_its_model(visit):
    visitor = visit("?data=roaches&model=zip&stat=zeros").click("Pin").choose("Model", "Poisson")
    visitor.view("Diagnosis").click("Repair: ").view("Export")
    box(visitor, "Title of the report").fill("Homework 3")
    box(visitor, "Your name").fill("Å. <b>Student</b>")
    box(visitor, "Notes").fill(NOTES)
    report = visitor.download("Report").decode()  # with no pause after the last keystroke
    assert "<h1>Homework 3</h1>" in report
    assert "Å. &lt;b&gt;Student" in report
    assert "zeros.\n&lt;script&gt;" in report
    tried = report.partition("<h2>Models tried")[2].partition("</ol>")[0]
    assert tried.index("Zero-inflated Poisson") < tried.index(">Poisson<") < tried.index("Negative binomial (this")
    assert "From “Poisson” to “Negative binomial”" in report
    assert "Roaches; Zero-inflated Poisson" in report.partition("<h2>The pinned check")[2]

    box(visitor, "Notes").press_sequentially("!")
    visitor.reload().view("Plots").go("Compare").view("Export")
    expect(box(visitor, "Notes")).to_have_value(f"{NOTES}!")
    assert "Homework 3" in visitor.download("Report").decode()
    assert "Homework" not in visitor.link and "Student" not in visitor.link
    visitor.open("?data=newcomb&view=export").shows(**{"Your name": "Å. <b>Student</b>", "Notes": ""})
    visitor.page.once("dialog", lambda dialog: dialog.accept())
    assert visitor.click("Clear my name and notes").shows(**{"Your name": ""}).stored == {}
    assert "Å." not in visitor.download("Report").decode()


def test_notes_follow_another_tab_and_go_with_forgotten_data(visit):
    visitor = visit("your_data").upload("mine.csv", b"y\n" + b"1.5\n2.25\n4.5\n3.1\n" * 5).click("Check this model")
    other = visitor.view("Export").new_tab(visitor.link)
    box(visitor, "Your name").fill("A name")
    box(visitor, "Notes").fill("From the first tab")
    other.shows(Notes="From the first tab")
    visitor.go("Your data").click("Forget my data")
    other.sees("needs an uploaded file")
    assert visitor.stored == {"ppc.1.report.name": "A name"}
