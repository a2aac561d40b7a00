"""Using the Explain screen in a browser, with a real pointer."""

from components.explain.view import Tab
from tests.services import wait_for

_POINT_INSIDE = """arc => {
  const box = arc.getBoundingClientRect(), hits = [];
  for (let i = 1; i < 30; i++) for (let j = 1; j < 30; j++) {
    const point = [box.x + box.width * i / 30, box.y + box.height * j / 30].map(Math.round);
    if (document.elementFromPoint(...point) === arc) hits.push(point);
  }
  const middle = [0, 1].map((axis) => hits.reduce((sum, hit) => sum + hit[axis], 0) / hits.length);
  const apart = (hit) => Math.hypot(hit[0] - middle[0], hit[1] - middle[1]);
  return hits.sort((one, other) => apart(one) - apart(other))[0];
}"""


def settle(page):
    """A radio button reaches its callback only after a frame and a few of Dash's timers."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 10)))")
    page.wait_for_selector("#explain[aria-busy=false]")


def open_explain(page, address):
    page.goto(address)
    page.wait_for_selector("#wheel [data-state]", state="attached")
    page.wait_for_selector("#dependence-plot .scatterlayer .trace")
    settle(page)


def point_at(page, x, y):
    page.mouse.move(x, y)
    page.wait_for_timeout(120)  # plotly works out what is under the pointer at intervals


def hover_arc(page, address):
    """Until plotly answers: while it is still drawing, it takes no notice of the pointer."""
    arc = page.locator(f'[data-arc="{address}"] path')
    arc.scroll_into_view_if_needed()

    def is_noticed():
        page.mouse.move(0, 0)
        point_at(page, *(point := arc.evaluate(_POINT_INSIDE)))
        return page.locator("#wheel .hovertext").count() and point

    return wait_for(is_noticed, 15)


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
    """A button, a choice among segments, or a tab under "More"."""
    if name in list(Tab)[4:]:
        page.click("#more")
    page.get_by_role("button", name=name).or_(page.get_by_role("radio", name=name)).first.click()
    settle(page)


def forecast(page):
    settle(page)
    return float(page.get_attribute("#forecast", "data-value"))
