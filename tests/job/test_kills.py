"""`run` and `schedule` as real processes, stopped by real signals."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers.clusters import STABLE, bicep

DAY = ("--as-of", "2025-01-07")
# Runs the command, and has it killed as soon as it has executed a statement for the nth time.
DYING = """
import os, signal, sys
from sqlalchemy import Engine, event
from tracker.cli import main

statement, left = sys.argv.pop(1), int(sys.argv.pop(1))

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, sql, *_):
    global left
    left -= statement in sql
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)

main()
"""


@pytest.fixture
def changed(site):
    """A team that has had its summary, and has since got a finding."""
    site.configure('paths = "infra"')
    site.write({"infra/main.bicep": bicep(STABLE)})
    site.run()
    site.new_mail()
    site.write({"infra/main.bicep": bicep()})
    return site


@pytest.mark.parametrize(
    ("statement", "nth", "copies"),
    [
        pytest.param("INTO teams", 1, 1, id="remembered, with no event yet"),
        pytest.param("INTO events", 1, 1, id="recorded, not committed"),
        pytest.param("UPDATE events", 1, 1, id="report written"),
        pytest.param("INTO outbox", 1, 1, id="about to send"),
        pytest.param("INTO outbox", 2, 2, id="accepted, not marked"),
        pytest.param("INTO runs", 1, 1, id="marked"),
    ],
)
def test_the_run_after_a_kill_completes_with_the_history_whole(changed, statement, nth, copies):
    command = ["run", "--config", changed.config, "--offline", *DAY]
    killed = subprocess.run([sys.executable, "-c", DYING, statement, str(nth), *command])
    assert killed.returncode == -signal.SIGKILL
    assert [changed.run(day="2025-01-08").exit_code for _ in range(2)] == [0, 0]
    assert changed.query("PRAGMA integrity_check") == ["ok"]
    assert changed.events() == ["new"]
    assert ["2025-02-24" in text for text in changed.new_mail()] == [True] * copies
    assert len({message["Message-ID"] for _, message in changed.mail.deliveries[1:]}) == 1


def test_a_second_run_is_refused_and_sigterm_repeats_no_message(changed):
    second = []

    def while_sending():
        second.append(changed.start("run", *DAY).communicate()[1])
        first.terminate()

    changed.mail.on_data = while_sending
    with changed.start("run", *DAY) as first:
        assert first.wait() == -signal.SIGTERM
    assert "has not finished yet" in second[0]
    changed.mail.on_data = None
    assert changed.run(day="2025-01-08").exit_code == 0
    assert len(changed.new_mail()) == 1


def test_schedule_catches_up_once_and_stops_on_sigterm(site):
    hour = (datetime.now(UTC) + timedelta(hours=12)).hour
    site.configure('paths = "infra"', f'schedule.cron = "0 {hour} * * *"')
    site.write({"infra/main.bicep": bicep()})

    def log_until_idle():
        with site.start("schedule") as process:
            log = ""
            while "next run at" not in log:
                log += process.stderr.readline() or pytest.fail(log)
            process.terminate()
            assert process.wait() == 0
        return log

    site.run()
    assert "run started" not in log_until_idle()
    site.query("UPDATE runs SET finished_at = '2025-01-06 00:00:00.000000'")
    assert log_until_idle().count("run ended with exit code 0") == 1
    assert site.events()[:2] == ["new", "retired"]


def test_the_scheduler_fires_again_and_takes_its_run_down_with_it(tmp_path):
    job = (
        "import os, pathlib, time; f = pathlib.Path('ran'); print(os.getpid(), flush=True); "
        "time.sleep(60) if f.exists() else f.touch()"
    )
    scheduler = (
        "import sys; from apscheduler.triggers.interval import IntervalTrigger as Every; "
        "from tracker.job.scheduler import keep_running; "
        f"keep_running([sys.executable, '-c', {job!r}], Every(seconds=0.5), None, lambda _: None)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", scheduler], cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:
        _, second = (int(process.stdout.readline()) for _ in range(2))
        process.terminate()
        assert process.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)
