from playwright.sync_api import expect

PROFILES = "Date,Site,Depth (m),T1\n" + "".join(
    f"0{day}/07/2020,{site},{depth},{68 - depth * 1.8}\n"
    for day in (1, 8)
    for site in ("Intake", "Dam")
    for depth in (0, 5, 10)
)


def add(page, **texts):
    files = [
        {"name": f"{n}.csv", "mimeType": "text/csv", "buffer": t.encode()} for n, t in texts.items()
    ]
    page.wait_for_load_state()
    page.set_input_files("#files", files)
    page.wait_for_url("**/review")


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).first.click()


def fits_a_phone(page):
    page.set_viewport_size({"width": 400, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 400


def test_from_a_new_site_through_questions_and_corrections_to_a_plot(page):
    page.goto("/sites/new")
    page.get_by_label("Name").fill("Mill Pond")
    press(page, "Add site")
    add(page, profiles=PROFILES, counts="Date,Taxon,Count (cells/mL)\n2020-07-01,Microcystis,900\n")
    for box, answer in zip(
        page.locator(".questions select").all(),
        ("station:Intake", "dates:day-first", "depth:0-2"),
        strict=True,
    ):
        box.select_option(answer)
    page.get_by_label("Variable for T1").fill("Water temperature")
    page.get_by_label("Unit of T1").fill("°F")
    expect(page.get_by_role("button", name="Import 1 file")).to_be_disabled()
    press(page, "Confirm")
    expect(page.locator(".columns").get_by_role("row", name="T1")).to_contain_text("20 °C")
    assert fits_a_phone(page)
    press(page, "Import 2 files")
    expect(page.get_by_text("Stored 4 new values")).to_be_visible()

    add(page, later=PROFILES.replace("/07/", "/08/"))
    expect(page.get_by_text("Read like profiles.csv")).to_be_visible()
    press(page, "Import 1 file")
    page.on("dialog", lambda asked: asked.accept())
    press(page, "Undo later.csv")

    page.get_by_role("link", name="Type in a sample").click()
    page.get_by_label("Day sampled").fill("2020-07-09")
    page.get_by_label("Water temperature, °C").fill("21,5")
    press(page, "Save sample")
    assert fits_a_phone(page)
    page.get_by_role("link", name="Water temperature, °C").click()
    expect(page.get_by_role("img", name="by depth and time")).to_be_visible()
    values = page.get_by_role("region", name="Daily values").locator("tbody td:last-child")
    expect(values).to_have_text(["21.5", "20", "20"])
    assert fits_a_phone(page)


def test_applying_one_files_corrections_keeps_those_typed_for_another(page):
    page.goto("/sites/new")
    page.get_by_label("Name").fill("O'Neil Lake (north)")
    press(page, "Add site")
    add(page, first="Date,T1\n2020-07-01,7\n", second="Date,T2\n2020-07-01,8\n")
    page.get_by_label("Variable for T1").fill("Turbidity")
    page.get_by_label("Variable for T2").fill("Colour")
    press(page, "Apply corrections")
    press(page, "Import 2 files")
    expect(page.locator(".cover a")).to_have_text(["Turbidity", "Colour"])


def test_a_report_is_mapped_on_its_own_sheet_in_one_step_and_remembered(page):
    report = (
        "Printed,2024-07-19,,,\nDrawn,2024-07-{day},,,\n"
        "Tap,Analyte,Result,Units,Qualifier\n"
        "7,Microcystins,{value},ug/L,\n9,Microcystins,<0.3,ug/L,\n7,Saxitoxin,0.1,ug/L,XQ\n"
    )
    page.goto("/sites/new")
    page.get_by_label("Name").fill("Mill Pond")
    press(page, "Add site")
    add(page, report=report.format(day=15, value=4))
    expect(page.locator(".questions li")).to_have_count(3)
    expect(page.locator(".sheet-view thead .asks")).to_have_count(2)
    page.get_by_label("Which cell gives the day").select_option("cell:B2=date")
    page.get_by_label('What does "XQ"').select_option(label="The result must not be used")
    page.get_by_label('The column "Tap"').select_option(label="This site is “7”")
    press(page, "Confirm")
    expect(page.locator("td.is-result")).to_have_attribute(
        "title", "Microcystins, 15 Jul 2024: 4 µg/L"
    )
    expect(page.locator("td.is-left-out").filter(has_text="0.")).to_have_text(["<0.3", "0.1"])
    expect(page.get_by_label("What cell B2 holds")).to_have_value("date")
    assert fits_a_phone(page)
    press(page, "Import 1 file")
    add(page, later=report.format(day=18, value=5))
    press(page, "Import 1 file")
    expect(page.get_by_text("Stored 1 new value")).to_be_visible()
