from store.sites import Site
from workflows.home import Home


def last_treatment(home: Home, site: Site, on: int) -> int | None:
    return None


def events_key(home: Home, site: Site) -> str:
    return ""
