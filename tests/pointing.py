"""Using the Explain screen in a browser, with a real pointer."""

_POINT_INSIDE = """arc => {
  const box = arc.getBoundingClientRect(), hits = [];
  for (let i = 1; i < 30; i++) for (let j = 1; j < 30; j++) {
    const point = [box.x + box.width * i / 30, box.y + box.height * j / 30];
    if (document.elementFromPoint(...point) === arc) hits.push(point);
  }
  return hits[hits.length >> 1];
}"""


def settle(page):
    page.wait_for_selector("#explain[aria-busy=false]")


def open_explain(page, address):
    page.goto(address)
    page.wait_for_selector("#wheel [data-state]")
    page.wait_for_selector("#dependence .scatterlayer .trace")
    settle(page)


def point_at(page, x, y):
    page.mouse.move(x, y)
    page.wait_for_timeout(120)  # plotly works out what is under the pointer at intervals


def hover_arc(page, address):
    x, y = page.locator(f'[data-arc="{address}"] path').evaluate(_POINT_INSIDE)
    point_at(page, x, y)
    return x, y


def click_arc(page, address):
    page.mouse.click(*hover_arc(page, address))
    settle(page)


def in_plot(page, plot, across, down):
    box = page.locator(f"#{plot} .nsewdrag").first.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def click_plot(page, plot, across, down):
    x, y = in_plot(page, plot, across, down)
    point_at(page, x, y)
    page.mouse.click(x, y)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def forecast(page):
    settle(page)
    return float(page.get_attribute("#forecast", "data-value"))
