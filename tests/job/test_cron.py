from datetime import UTC, datetime, timedelta

import pytest

from tracker.config.settings import ScheduleSettings
from tracker.errors import UsageError
from tracker.job.cron import cron_trigger


def next_three(cron, zone="UTC", start=datetime(2025, 1, 1, tzinfo=UTC)):
    trigger, times = cron_trigger(ScheduleSettings(cron, zone)), []
    for _ in range(3):
        times.append(trigger.get_next_fire_time(None, start).astimezone(UTC))
        start = times[-1] + timedelta(seconds=1)
    return ", ".join(f"{time:%a %d %H:%M}" for time in times)


@pytest.mark.parametrize(
    ("cron", "times"),
    [
        ("0 6 * * 1", "Mon 06 06:00, Mon 13 06:00, Mon 20 06:00"),
        ("0 6 * * 0", "Sun 05 06:00, Sun 12 06:00, Sun 19 06:00"),
        ("0 6 * * 5-7", "Fri 03 06:00, Sat 04 06:00, Sun 05 06:00"),
        ("0 6 * JAN Sat-Sun", "Sat 04 06:00, Sun 05 06:00, Sat 11 06:00"),
        ("0 6 * * */2", "Thu 02 06:00, Sat 04 06:00, Sun 05 06:00"),
        ("0 6 2,9 * mon", "Thu 02 06:00, Mon 06 06:00, Thu 09 06:00"),
        ("10-50/20 3 * * *", "Wed 01 03:10, Wed 01 03:30, Wed 01 03:50"),
        ("@weekly", "Sun 05 00:00, Sun 12 00:00, Sun 19 00:00"),
    ],
)
def test_it_fires_when_cron_would(cron, times):
    assert next_three(cron) == times


def test_the_time_zone_is_followed_across_a_clock_change():
    start = datetime(2025, 3, 29, tzinfo=UTC)
    assert (
        next_three("0 6 * * *", "Europe/Rome", start) == "Sat 29 05:00, Sun 30 04:00, Mon 31 04:00"
    )


@pytest.mark.parametrize(
    ("cron", "zone", "message"),
    [
        ("0 6 * *", "UTC", "five fields"),
        ("0 24 * * *", "UTC", "the hour takes"),
        ("*/0 6 * * *", "UTC", "the minute takes"),
        ("0 6 30 2 *", "UTC", "no day of the year"),
        ("0 6 * * *", "Europe/Roma", "Did you mean Europe/Rome"),
    ],
)
def test_a_mistake_is_named(cron, zone, message):
    with pytest.raises(UsageError, match=message):
        cron_trigger(ScheduleSettings(cron, zone))


@pytest.mark.parametrize(
    ("cron", "same"),
    [
        ("0 6 * * mon-sun", "0 6 * * *"),
        ("0 6 * * 1-0/2", "0 6 * * 1,3,5,7"),
        ("0 6 * * sun-sun", "0 6 * * 0"),
        ("0 6-6/2 * * *", "0 6 * * *"),
        ("40/10 6 * * *", "40,50 6 * * *"),
        ("0 6 30 feb mon", "0 6 * 2 1"),
        ("0 6 1 */feb *", "0 6 1 */2 *"),
        ("0\t\N{FULLWIDTH DIGIT SIX}  * * *", "0 6 * * *"),
        ("@MIDNIGHT", "0 0 * * *"),
        ("0 6 L 1,3,5 *", "0 6 31 * *"),
    ],
)
def test_two_spellings_give_the_same_times(cron, same):
    assert next_three(cron) == next_three(same)


@pytest.mark.parametrize(
    ("cron", "zone", "start", "times"),
    [
        ("30 2 * * *", "Europe/Rome", "03-29 00:00", "Sat 29 01:30, Sun 30 01:00, Mon 31 00:30"),
        ("@daily", "Europe/Rome", "03-29 00:00", "Sat 29 23:00, Sun 30 22:00, Mon 31 22:00"),
        ("30 2 * * *", "Europe/Rome", "10-25 00:00", "Sat 25 00:30, Sun 26 00:30, Mon 27 01:30"),
        ("30 2 * * *", "Europe/Rome", "10-26 01:10", "Mon 27 01:30, Tue 28 01:30, Wed 29 01:30"),
        ("@hourly", "Europe/Rome", "10-26 00:00", "Sun 26 00:00, Sun 26 01:00, Sun 26 02:00"),
        ("*/30 2 * * *", "Europe/Rome", "03-30 00:00", "Sun 30 01:00, Mon 31 00:00, Mon 31 00:30"),
        ("0 */6 * * *", "Australia/Lord_Howe", "10-04 13:00", "Sat 04 13:30, Sat 04 19:00, Sun 05 01:00"),
    ],
)  # fmt: skip
def test_a_clock_change_neither_skips_nor_repeats_a_run(cron, zone, start, times):
    assert next_three(cron, zone, datetime.fromisoformat(f"2025-{start}Z")) == times


def test_the_scheduler_is_given_each_missed_time_in_turn():
    trigger = cron_trigger(ScheduleSettings("@daily"))
    previous = datetime(2025, 1, 1, tzinfo=UTC)
    for now in (previous, previous + timedelta(days=9)):
        assert trigger.get_next_fire_time(previous, now) == previous + timedelta(days=1)


@pytest.mark.parametrize("cron", ["0 0 6 * * *", "@reboot", "0 6 32 * *", "0 6 * * fri-mon", ""])
def test_a_refusal_names_the_key(cron):
    with pytest.raises(UsageError, match=r"^schedule\.cron: (expected five|the day of)"):
        cron_trigger(ScheduleSettings(cron))
