"""The config's cron expression as an APScheduler trigger, with cronsim computing the times.

APScheduler's own `from_crontab` counts Monday as 0, and wants both day fields to match where cron
takes either.
"""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim, CronSimError

from tracker.config.settings import ScheduleSettings
from tracker.errors import UsageError, did_you_mean

_FIELD_RANGES = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day of month": "1 to 31",
    "month": "1 to 12",
    "day of week": "0 to 7",
}
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class _CronTrigger(BaseTrigger):  # type: ignore[misc]  # APScheduler has no type hints.
    def __init__(self, expression: str, zone: ZoneInfo) -> None:
        self._expression = expression
        self._zone = zone

    def get_next_fire_time(
        self, previous_fire_time: datetime | None, now: datetime
    ) -> datetime | None:
        """Return the first time after the previous one, or else the first from `now` on."""
        if previous_fire_time:
            after = previous_fire_time.astimezone(UTC)
        else:
            after = now.astimezone(UTC) - timedelta(microseconds=1)
        times = CronSim(self._expression, after.astimezone(self._zone))
        # During the hour that repeats when clocks go back, cronsim can give a time that has passed.
        return next((time for time in times if time > after), None)


def cron_trigger(settings: ScheduleSettings) -> BaseTrigger:
    """Return the trigger for `[schedule]`, or raise a UsageError that names the wrong key."""
    zone = _zone(settings.timezone)
    fields = _standard_fields(settings.cron)
    # Each field is tried alone, since cronsim has one error for day 32 and for 30 February.
    for position, (name, allowed) in enumerate(_FIELD_RANGES.items()):
        if not _ever_fires([field if n == position else "*" for n, field in enumerate(fields)]):
            raise UsageError(
                f"schedule.cron: the {name} takes *, lists, ranges and steps from {allowed}"
            )
    if not _ever_fires(fields):
        raise UsageError("schedule.cron: no day of the year matches it")
    return _CronTrigger(" ".join(fields), zone)


def _standard_fields(cron: str) -> list[str]:
    """Return the five fields, rewritten where cronsim would refuse a spelling that we accept.

    cronsim has no shorthands, no range that ends on Sunday as 0 (`mon-sun`), no names in steps
    and only ASCII digits.
    """
    cron = re.sub(r"\d", lambda digit: str(int(digit[0])), cron.lower())
    fields = _SHORTHANDS.get(cron, cron).split()
    if len(fields) != len(_FIELD_RANGES):
        raise UsageError("schedule.cron: expected five fields, as in 0 6 * * 1-5")
    for position, names, first in ((3, _MONTHS, 1), (4, _DAYS, 0)):
        for number, name in enumerate(names, first):
            fields[position] = fields[position].replace(name, str(number))
    fields[4] = re.sub(r"(?<=[1-7]-)00?\b", "7", fields[4])
    if fields[1] != "*":
        # With a `*` in either field, cronsim skips runs on the day of a clock change.
        fields[:2] = fields[0].replace("*", "0-59"), fields[1].replace("*", "0-23")
    return fields


def _ever_fires(fields: list[str]) -> bool:
    try:
        return any(CronSim(" ".join(fields), datetime.now(UTC)))
    except (CronSimError, ValueError):
        return False


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        hint = did_you_mean(name, available_timezones(), 1) or " Write it as in Europe/Rome."
        raise UsageError(f"schedule.timezone: there is no such time zone.{hint}") from None
