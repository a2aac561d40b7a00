"""Random results, corrections, kills, clock jumps and mail failures, against real servers."""

import shutil
from collections import Counter
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import count
from types import SimpleNamespace

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import event

from models.alerts.site_status import Status
from models.days import to_date, today
from tests.inboxes import DUTY, inboxes
from tests.lakes import LAST_DAY
from tests.workflows.alerts.test_decide_status import FAR, TOXIN, add
from workflows.alerts import channels
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.alerts.recipients import add_recipients
from workflows.alerts.send_notices import send_notices
from workflows.alerts.status_cache import cached_status
from workflows.alerts.write_notices import write_notices
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.home import open_home
from workflows.settings import Settings

PLANT, HOOK = "plant@utility.example", "the webhook"
EVERYONE = (DUTY, PLANT, HOOK)
NOON = datetime.combine(to_date(LAST_DAY), time(12))
# The commit before which the process dies. It may well finish before it gets that far.
KILLS = st.none() | st.integers(0, 5)
REFUSALS = st.sampled_from([None, 421, 450, 550])


class Killed(BaseException):
    """Nothing in the product catches it, so nothing is tidied up or recorded."""


def test_every_warning_arrives_once_and_no_site_is_clear_meanwhile(
    stocked_folder, tmp_path, monkeypatch
):
    world, folders, seen = SimpleNamespace(now=NOON, commits_left=None), count(), Counter()

    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return world.now.astimezone(zone)

    def send(settings, notice, message_id, to, really=channels.send):
        refusals = really(settings, notice, message_id, to)
        world.accepted += [
            (notice.body, each.address or HOOK) for each in to if each not in refusals
        ]
        return refusals

    def before_commit(_):
        if world.commits_left is not None:
            world.commits_left -= 1
            if world.commits_left < 0:
                raise Killed

    monkeypatch.setattr("models.days.datetime", Clock)
    monkeypatch.setattr(channels, "send", send)

    class Utility(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            world.now, world.commits_left, world.accepted = NOON, None, []
            got.mail, got.posts, got.refusals, got.hook_status = [], [], {}, 200
            folder = shutil.copytree(stocked_folder, tmp_path / str(next(folders)))
            self.home = open_home(Settings(home=folder, **got.settings))
            add(self.home, "lake", "toxins.csv", TOXIN, LAST_DAY - 9, "<0.1")
            set_levels(self.home, "lake", [FAR, TypedLevel("Advisory", "1.6", TOXIN, "Call")])
            add_recipients(self.home, "lake", "e-mail", PLANT)
            event.listen(self.home.engine, "commit", before_commit)
            self.values, self.high, self.cut_short = count(101), [], Counter()

        def survives(self, work, kill):
            world.commits_left = kill
            try:
                with suppress(Killed):
                    work()
                    return True
                self.home.engine.dispose()
                return False
            finally:
                world.commits_left = None

        def copies(self, value, who):
            bodies = [post["body"] for post in got.posts] if who == HOOK else got.bodies(who)
            return sum(f"New result: Microcystin {value} µg/L" in body for body in bodies)

        @rule(is_high=st.booleans(), days_ago=st.integers(0, 2), kill=KILLS)
        def enter_or_correct_a_result(self, is_high, days_ago, kill):
            value = next(self.values) if is_high else next(self.values) / 1000
            typed = TypedReading(TOXIN, str(to_date(today() - days_ago)), str(value))
            if self.survives(lambda: enter_readings(self.home, "lake", [typed]), kill) and is_high:
                self.high.append(value)

        @rule(kill=KILLS)
        def run_the_worker(self, kill):
            world.accepted = []
            if not self.survives(lambda: (write_notices(self.home), send_notices(self.home)), kill):
                for body, who in world.accepted:
                    self.cut_short.update((v, who) for v in self.high if f" {v} µg/L, " in body)

        @rule(minutes=st.sampled_from([1, 20, -20, 600, 31 * 24 * 60, None]))
        def move_the_clock(self, minutes):
            world.now = NOON if minutes is None else world.now + timedelta(minutes=minutes)

        @initialize(codes=st.tuples(REFUSALS, REFUSALS, REFUSALS))
        def start_with_some_inboxes_broken(self, codes):
            for who, code in zip(EVERYONE, codes, strict=True):
                self.break_or_mend_an_inbox(who, code)

        @rule(who=st.sampled_from(EVERYONE), code=REFUSALS)
        def break_or_mend_an_inbox(self, who, code):
            if who == HOOK:
                got.hook_status = code or 200
            elif code:
                got.refusals[who] = f"{code} Not now"
            else:
                got.refusals.pop(who, None)

        @invariant()
        def none_is_repeated_unless_its_sender_died(self):
            for value in self.high:
                for who in EVERYONE:
                    seen["repeats"] += self.copies(value, who) > 1
                    assert self.copies(value, who) <= 1 + self.cut_short[value, who]

        @invariant()
        def no_site_is_clear_while_a_warning_is_owed(self):
            is_owed = any(not self.copies(value, who) for value in self.high for who in EVERYONE)
            found = cached_status(self.home, "lake")
            seen["held back"] += "has not reached" in found.headline
            seen["clear"] += found.status is Status.CLEAR
            assert not (is_owed and found.status is Status.CLEAR)

        def teardown(self):
            """Once all is mended, every result at a level has reached everyone."""
            got.refusals, got.hook_status = {}, 200
            world.now += timedelta(days=1000)
            self.run_the_worker(None)
            self.home.engine.dispose()
            self.none_is_repeated_unless_its_sender_died()
            assert all(self.copies(value, who) for value in self.high for who in EVERYONE)
            seen["results"] += len(self.high)

    with inboxes() as got:
        # Chance alone may never kill the worker just after it has sent, so try each commit in turn.
        for kill in range(6):
            utility = Utility()
            utility.no_site_is_clear_while_a_warning_is_owed()
            for is_high in True, False:
                utility.enter_or_correct_a_result(is_high, 0, None)
            utility.no_site_is_clear_while_a_warning_is_owed()
            utility.run_the_worker(kill)
            utility.teardown()
        assert all(seen[each] for each in ("results", "repeats", "held back", "clear")), seen
        seen.clear()
        # Shrinking a failure would take many minutes.
        limits = settings(max_examples=15, stateful_step_count=30, phases=[Phase.generate])
        run_state_machine_as_test(Utility, settings=limits)
    assert all(seen[each] for each in ("results", "clear")), seen
