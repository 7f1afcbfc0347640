"""Sending a team's digests, or writing them to files."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from tracker.catalog.database import Database
from tracker.config import Config
from tracker.config.secrets import reveal
from tracker.config.teams import Team
from tracker.digests.channel import Channel
from tracker.digests.compose import Composer
from tracker.digests.dispatch import Dispatch
from tracker.digests.mail import mail_message
from tracker.digests.ms_teams import teams_message
from tracker.digests.slack import slack_message
from tracker.digests.smtp import Mailer
from tracker.digests.webhook import Poster, Webhook
from tracker.history.compare_runs import open_events
from tracker.history.coverage_events import without_outdated_recoveries
from tracker.history.outbox import Outbox
from tracker.history.store import HistoryStore
from tracker.history.team_state import RunResult
from tracker.model.digests import Digest
from tracker.model.teams import Event, team_page
from tracker.support.files import write_atomically

_NOBODY = "nobody@example.com"


class Notifier:
    def __init__(self, config: Config, database: Database) -> None:
        self._config = config
        self._database = database
        self._history = HistoryStore(database)
        self._mailer = Mailer(config.smtp, config) if config.smtp else None
        self._poster = Poster(config.delivery_timeout)

    def send(self, team: Team, result: RunResult) -> Iterator[str]:
        """Send the digests that are due, and yield a message for each that could not be delivered."""
        outbox = Outbox(self._database, team.name)
        dispatch = Dispatch(
            outbox, team.digest, result.report.as_of, partial(self._compose, team, result, ())
        )
        for channel, recipients in self._channels(team):
            causes: dict[str, list[str]] = {}
            for recipient, cause in dispatch.deliver(channel, recipients).items():
                causes.setdefault(cause, []).append(recipient)
            for cause, missed in causes.items():
                yield f"the digest to {', '.join(missed)} is kept for the next run: {cause}"

    def preview(
        self, team: Team, result: RunResult, unrecorded: Sequence[Event], folder: Path
    ) -> Iterator[Path]:
        """Write what each channel would get next, whether or not it is due today."""
        stem = team_page(team.name).removesuffix(".html")
        files = {}
        for channel, recipients in self._channels(team):
            groups = Outbox(self._database, team.name).states(recipients)
            for number, (state, group) in enumerate(groups.items(), 1):
                if digest := self._compose(team, result, unrecorded, state.delivered_through):
                    name = channel.name + (f"-{number}" if number > 1 else "") + channel.suffix
                    files[name] = channel.render(digest, group)
        if not any(self._channels(team)) and (summary := self._compose(team, result, (), None)):
            files["email.eml"] = mail_message(summary, _NOBODY, [_NOBODY])
        for name, content in files.items():
            write_atomically(folder / f"{stem}.{name}", content)
            yield folder / f"{stem}.{name}"

    def _compose(
        self, team: Team, result: RunResult, unrecorded: Sequence[Event], after: int | None
    ) -> Digest | None:
        composer = Composer(
            team.name,
            result.report.as_of,
            self._history.last_event(),
            self._config.report.url,
            team.digest.news,
        )
        if after is None:
            return composer.summary(open_events(result))
        events = [*self._history.events_after(team.name, after), *unrecorded]
        return composer.changes(list(without_outdated_recoveries(events, result)))

    def _channels(self, team: Team) -> Iterator[tuple[Channel, Sequence[str]]]:
        if self._mailer and team.digest.email:
            yield self._mailer, list(dict.fromkeys(team.digest.email))
        for name, message, secret in (
            ("slack", slack_message, team.digest.slack),
            ("teams", teams_message, team.digest.teams),
        ):
            if secret:
                url = partial(reveal, secret, self._config.folder)
                yield Webhook(name, message, url, self._poster), [name]
