"""Every kind of write, with kills, clock jumps and mail failures, against real servers."""

import random
import re
import shutil
from collections import Counter
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import event

from models.alerts.site_status import Status
from models.days import to_date, today
from models.import_choices import Choices
from models.words import day_name
from store.alerts import outbox
from tests.alarms import agreeing
from tests.inboxes import DUTY, inboxes
from tests.lakes import LAST_DAY
from tests.workflows.alerts.plain_lake import PARTS, SECOND_KIT, TOTAL, TOXIN, PlainLake
from tests.workflows.alerts.test_decide_status import FAR
from workflows.alerts import channels
from workflows.alerts.answer_alarms import answer_alarms
from workflows.alerts.levels import LAKE, TypedLevel, set_levels
from workflows.alerts.recipients import add_recipients
from workflows.alerts.send_notices import send_notices
from workflows.alerts.status_cache import cached_status
from workflows.alerts.write_notices import write_notices
from workflows.consent import Person, WouldEndAlarms, acting
from workflows.data.exclusions import exclude, exclusions_of, undo_exclusion
from workflows.data.files.file_import import File, import_files
from workflows.data.import_log import undo_import
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.data.merging import merge
from workflows.data.totals import add_total
from workflows.home import open_home
from workflows.places.moves import set_lake
from workflows.settings import Settings
from workflows.sites import create_site, read_site

PLANT, HOOK = "plant@utility.example", "the webhook"
EVERYONE = (DUTY, PLANT, HOOK)
NOON = datetime.combine(to_date(LAST_DAY), time(12))
LABELS = {TOXIN: "Microcystin", TOTAL: "All saxitoxin"}
# The commit before which the process dies. It may well finish before it gets that far.
KILLS = st.sampled_from([None] * 6 + list(range(6)))
REFUSALS = st.sampled_from([None, None, 421, 450, 550])
VARIABLES, KINDS = [TOXIN, TOXIN, SECOND_KIT, *PARTS], ["high", "high", "low", "<0.1", "<900"]
RESULTS = st.sampled_from(KINDS)
# Whether the person agrees, when they are told that their act would end an alarm.
AGREES = st.booleans()


class Killed(BaseException):
    """Nothing in the product catches it, so nothing is tidied up or recorded."""


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_every_result_at_a_level_is_told_and_its_alarm_holds(stocked_folder, tmp_path, monkeypatch):
    world, folders, seen = SimpleNamespace(now=NOON, commits_left=None), count(), Counter()

    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return world.now.astimezone(zone)

    def before_commit(_):
        if world.commits_left is not None:
            world.commits_left -= 1
            if world.commits_left < 0:
                world.was_killed = True
                raise Killed

    def send(settings, notice, message_id, to, really=channels.send):
        failure = really(settings, notice, message_id, to)
        if not failure:
            world.accepted.append((message_id, to.address or HOOK))
        return failure

    monkeypatch.setattr("models.days.datetime", Clock)
    monkeypatch.setattr(channels, "send", send)
    template = shutil.copytree(stocked_folder, tmp_path / "template")
    home, first_entries = open_home(Settings(home=template)), {}
    with agreeing():
        set_levels(home, "lake", [FAR])
    for variable in (TOXIN, SECOND_KIT, *PARTS):
        typed = TypedReading(variable, str(to_date(LAST_DAY - 9)), "<0.01", group="toxins")
        enter_readings(home, "lake", [typed])
        first_entries[variable] = (variable, LAST_DAY - 9, ["<0.01"])
    names = {TOXIN: TOXIN, TOTAL: add_total(home, "lake", LABELS[TOTAL], PARTS).name}
    add_recipients(home, "lake", "e-mail", PLANT)
    create_site(home, "bay")
    set_lake(home, "bay", "Alder", is_intake=False)
    home.engine.dispose()

    class Utility(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            world.now, world.commits_left, world.accepted = NOON, None, []
            got.mail, got.posts, got.refusals, got.hook_status = [], [], {}, 200
            folder = shutil.copytree(template, tmp_path / str(next(folders)))
            self.home = open_home(Settings(home=folder, **got.settings))
            self.plain = PlainLake({TOXIN: 1.6, TOTAL: 1.6}, dict(first_entries))
            self.values, self.is_merged, self.is_in_lake = count(101), False, False
            self.at_level = {}
            self.open = {}  # the day of the result behind each alarm that must be open
            self.ended_by_hand, self.to_tell, self.may_repeat = set(), set(), set()
            with agreeing():
                self.save_levels(self.plain.thresholds)
            event.listen(self.home.engine, "commit", before_commit)

        def save_levels(self, thresholds):
            scope = LAKE if self.is_in_lake else ""
            typed = [
                TypedLevel("Advisory", str(threshold), names[name], "Call", applies_to=scope)
                for name, threshold in thresholds.items()
            ]
            set_levels(self.home, "lake", [FAR, *typed])

        def survives(self, work, kill):
            world.commits_left, world.was_killed, self.outcome = kill, False, None
            with suppress(Killed):
                self.outcome = work()
            world.commits_left = None
            if world.was_killed:
                self.home.engine.dispose()
            return not world.was_killed

        def follow(self, by_import):
            """Bring the plain model's alarms up to date. Return those that are at stake."""
            at_stake = []
            for name in LABELS:
                recent = {(name, *one) for one in self.plain.at_level(name, today() - 45)}
                # A result that was told before, and has come back, may or may not count as new.
                is_back = recent - self.at_level.get(name, set()) and name in self.alarms()
                self.at_level[name] = recent
                if recent - self.to_tell or is_back:
                    self.ended_by_hand.discard(name)
                self.to_tell |= recent
                day = self.plain.day_at_level(name)
                if day is None:
                    self.ended_by_hand.discard(name)
                    if name in self.open and by_import:
                        if self.plain.is_cleared(name, self.open[name]):
                            del self.open[name]
                            seen["ended by a result"] += 1
                    elif name in self.open:
                        at_stake.append(name)
                elif name not in self.ended_by_hand:
                    self.open[name] = day
            return at_stake

        def act(self, work, change_model, agrees):
            """Do something other than import. It may end an alarm only once the person agrees."""
            agreed = []
            try:
                with acting(Person("Operator")):
                    work()
            except WouldEndAlarms as refusal:
                seen["asked"] += 1
                if not agrees:
                    return
                alarms = [change.alarm for change in refusal.by_site["lake"]]
                agreed = [alarm.variable.name for alarm in alarms if alarm.is_at_level]
                with acting(Person("Operator", "Tidying", frozenset(a.id for a in alarms))):
                    work()
            change_model()
            for name in self.follow(by_import=False):
                if names[name] in agreed:
                    del self.open[name]
            self.the_open_alarms_are_those_of_the_plain_model()
            self.enter_any_result()

        def text_of(self, kind):
            value = next(self.values)
            return {"high": str(value), "low": str(value / 1000)}.get(kind, kind)

        @rule(
            variable=st.sampled_from(VARIABLES),
            kind=RESULTS,
            days_ago=st.integers(0, 3),
            kill=KILLS,
        )
        def enter_or_correct_a_result(self, variable, kind, days_ago, kill):
            text, day = self.text_of(kind), today() - days_ago
            variable = TOXIN if self.is_merged and variable == SECOND_KIT else variable
            typed = TypedReading(variable, str(to_date(day)), text)
            if self.survives(lambda: enter_readings(self.home, "lake", [typed]), kill):
                self.imported(self.outcome.id, variable, day, [text])

        @precondition(lambda self: today() not in {e[1] for e in self.plain.entries.values()})
        @rule(kinds=st.tuples(RESULTS, st.just("low")))
        def import_two_replicates(self, kinds):
            texts = list(map(self.text_of, kinds))
            rows = [f"{to_date(today())},{place},{text}" for place, text in enumerate(texts, 1)]
            file = File("toxins.csv", "\n".join([f"date,replicate,{TOXIN}", *rows]).encode())
            (done,) = import_files(self.home, "lake", [file], Choices())
            self.imported(done.id, TOXIN, today(), texts)

        def imported(self, key, variable, day, texts):
            if key:
                self.plain.entries[key] = (variable, day, texts)
                self.follow(by_import=True)

        def choose(self, keys, place):
            keys = [key for key in keys if isinstance(key, int)]
            return keys[-1 - place % len(keys)] if keys else None

        @rule(place=st.integers(0, 3), agrees=AGREES)
        def undo_an_import(self, place, agrees):
            if key := self.choose(self.plain.entries, place):
                undo = lambda: undo_import(self.home, "lake", key)  # noqa: E731
                self.act(undo, lambda: self.plain.entries.pop(key), agrees)

        @rule(place=st.integers(0, 3), agrees=AGREES)
        def exclude_a_day(self, place, agrees):
            key = self.choose([k for k, entry in self.plain.entries.items() if entry[0]], place)
            if key and self.plain.entries[key][:2] not in self.plain.excluded.values():
                variable, day, _ = self.plain.entries[key]
                date = str(to_date(day))

                def note_it():
                    key = max(exclusion.id for exclusion in exclusions_of(self.home, "lake"))
                    self.plain.excluded[key] = (variable, day)

                self.act(
                    lambda: exclude(self.home, "lake", variable, date, date, "Warm"),
                    note_it,
                    agrees,
                )

        @rule(agrees=AGREES)
        def undo_an_exclusion(self, agrees):
            if key := self.choose(self.plain.excluded, 0):
                undo = lambda: undo_exclusion(self.home, "lake", key)  # noqa: E731
                self.act(undo, lambda: self.plain.excluded.pop(key), agrees)

        @precondition(lambda self: not self.is_merged)
        @rule(agrees=AGREES)
        def merge_the_two_kits(self, agrees):
            def note_it():
                self.plain.merge()
                self.is_merged = True

            self.act(lambda: merge(self.home, "lake", SECOND_KIT, TOXIN), note_it, agrees)

        @rule(
            name=st.sampled_from(list(LABELS)),
            level=st.sampled_from([1.6, 50, 5000]),
            agrees=AGREES,
        )
        def move_a_level(self, name, level, agrees):
            moved = self.plain.thresholds | {name: level}
            self.act(
                lambda: self.save_levels(moved), lambda: self.plain.thresholds.update(moved), agrees
            )

        @rule()
        def join_or_leave_the_lake(self):
            self.is_in_lake = not self.is_in_lake
            with acting(Person("Operator")):  # who is never asked, since no level changes
                set_lake(self.home, "lake", "Alder" * self.is_in_lake, is_intake=False)
                self.save_levels(self.plain.thresholds)

        @rule(reply=st.sampled_from(["acknowledge", "end"]))
        def answer_an_alarm(self, reply):
            for name, alarm in list(self.alarms().items())[:1]:
                answer_alarms(
                    self.home, "lake", {alarm.id: alarm.version}, reply, "Operator", "Seen"
                )
                if reply == "end":
                    del self.open[name]
                    if self.plain.day_at_level(name) is not None:
                        self.ended_by_hand.add(name)

        @rule(kill=KILLS)
        def run_the_worker(self, kill):
            start = len(world.accepted)
            if not self.survives(lambda: (write_notices(self.home), send_notices(self.home)), kill):
                self.may_repeat.update(world.accepted[start:])

        @rule(minutes=st.sampled_from([1, 70, -20, 24 * 60, 31 * 24 * 60]))
        def move_the_clock(self, minutes):
            world.now += timedelta(minutes=minutes)

        @initialize(codes=st.tuples(REFUSALS, REFUSALS, REFUSALS), seed=st.integers(0, 10**6))
        def start_with_some_results_and_some_inboxes_broken(self, codes, seed):
            """Hypothesis favours a few rules in each run, so chance adds results between them."""
            self.chance = random.Random(seed)
            for who, code in zip(EVERYONE, codes, strict=True):
                self.break_or_mend_an_inbox(who, code)
            for _ in range(3):
                self.enter_any_result()

        def enter_any_result(self):
            choose = self.chance.choice
            self.enter_or_correct_a_result(choose(VARIABLES), choose(KINDS), choose(range(4)), None)

        @rule(who=st.sampled_from(EVERYONE), code=REFUSALS)
        def break_or_mend_an_inbox(self, who, code):
            if who == HOOK:
                got.hook_status = code or 200
            elif code:
                got.refusals[who] = f"{code} Not now"
            else:
                got.refusals.pop(who, None)

        def alarms(self):
            active = [
                alarm for alarm in cached_status(self.home, "lake").active if alarm.is_at_level
            ]
            return {name: a for name in LABELS for a in active if a.variable.name == names[name]}

        def untold(self):
            for who in EVERYONE:
                bodies = [post["body"] for post in got.posts] if who == HOOK else got.bodies(who)
                for name, day, value in self.to_tell:
                    said = rf"New result: {LABELS[name]} (over )?([\d.]+) µg/L.* {day_name(day)},"
                    told = [
                        float(number) for body in bodies for _, number in re.findall(said, body)
                    ]
                    if not any(abs(number - value) < 0.6 for number in told):
                        yield who, name, day, value

        @invariant()
        def the_open_alarms_are_those_of_the_plain_model(self):
            assert {name: alarm.sampled for name, alarm in self.alarms().items()} == self.open
            seen["held with no result"] += any(
                alarm.unsupported for alarm in self.alarms().values()
            )

        @invariant()
        def no_site_is_clear_while_a_warning_is_open_or_owed(self):
            found = cached_status(self.home, "lake")
            seen["held back"] += "has not reached" in found.headline
            seen["clear"] += found.status is Status.CLEAR
            if found.status is Status.CLEAR:
                assert not (self.open or any(self.untold()))

        @invariant()
        def notices_arrive_in_order_and_once_unless_their_sender_died(self):
            with read_site(self.home, "lake") as (db, site):
                written = [d.message_id for d in outbox.latest_deliveries(db, site, 10_000)][::-1]
            for who in EVERYONE:
                places = [
                    written.index(key) for key, to in world.accepted if to == who and key in written
                ]
                assert places == sorted(places)
            repeated = {pair for pair, copies in Counter(world.accepted).items() if copies > 1}
            seen["repeats"] += len(repeated)
            assert repeated <= self.may_repeat

        def teardown(self):
            """Once all is mended, every result at a level has reached everyone."""
            got.refusals, got.hook_status = {}, 200
            world.now += timedelta(days=1000)
            self.run_the_worker(None)
            self.the_open_alarms_are_those_of_the_plain_model()
            self.notices_arrive_in_order_and_once_unless_their_sender_died()
            self.home.engine.dispose()
            assert list(self.untold()) == []
            seen["results"] += len(self.to_tell)

    with inboxes() as got:
        # Chance alone may never kill the worker just after it has sent, so try each commit in turn.
        for kill in range(8):
            utility = Utility()
            utility.no_site_is_clear_while_a_warning_is_open_or_owed()
            for kind in "high", "low":
                utility.enter_or_correct_a_result(TOXIN, kind, 0, None)
            utility.no_site_is_clear_while_a_warning_is_open_or_owed()
            utility.run_the_worker(kill)
            utility.teardown()
        assert all(seen[each] for each in ("results", "repeats", "held back", "clear")), seen
        seen.clear()
        # Shrinking a failure would take many minutes.
        limits = settings(max_examples=14, stateful_step_count=20, phases=[Phase.generate])
        run_state_machine_as_test(Utility, settings=limits)
    assert all(seen[each] for each in ("results", "asked", "ended by a result")), seen
