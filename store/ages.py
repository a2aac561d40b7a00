"""How old each site's data are."""

from sqlalchemy import Connection, func, select

from store.tables import daily_values, variables


def newest_sampled_days(db: Connection) -> list[int]:
    """One for each site that has data."""
    own = daily_values.c.variable_id == variables.c.id
    newest = select(func.max(daily_values.c.sampled)).where(own).scalar_subquery()
    by_site = select(func.max(newest)).select_from(variables).group_by(variables.c.site_id)
    return [day for day in db.scalars(by_site) if day is not None]
