"""The config, the database and the day that a command works with."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tracker.catalog.own_notices import NoticeSource, NoticeUrl, OwnNotices
from tracker.catalog.view import CatalogView
from tracker.errors import TrackerError, UsageError
from tracker.model.report import Freshness, SourceState
from tracker.sources.registry import SOURCES, SourceInfo, SourceSettings, freshness
from tracker.support.paths import cache_folder, default_database

if TYPE_CHECKING:
    from tracker.catalog.store import Store
    from tracker.config import Config


def today() -> date:
    return datetime.now(UTC).date()


def source_freshness(
    store: "Store", as_of: date, settings: Mapping[str, SourceSettings] | None = None
) -> tuple[Freshness, ...]:
    states = store.states()
    return tuple(
        freshness(source, states.get(source.name, SourceState(source.name)), as_of)
        for source in SOURCES
        if (settings or {}).get(source.name, SourceSettings()).enabled
    )


@dataclass(frozen=True)
class Workspace:
    config: "Config | None"
    database: Path
    as_of: date = field(default_factory=today)
    fetch_modules: bool | None = None
    """`--fetch-modules` or its opposite. With neither, the config decides."""
    progress: Callable[[str], None] = field(default=lambda _: None, compare=False)
    """It is told of each module that is downloaded."""

    @classmethod
    def load(
        cls,
        config_file: Path | None = None,
        db: Path | None = None,
        as_of: date | None = None,
        fetch_modules: bool | None = None,
    ) -> Self:
        """A config is never searched for, so that a scanned repository cannot supply one."""
        config = None
        if named := config_file or os.environ.get("AZTRACK_CONFIG"):
            from tracker.config import load_config

            config = load_config(Path(named))
        database = (
            db or os.environ.get("AZTRACK_DB") or (config and config.database) or default_database()
        )
        return cls(config, Path(database).expanduser().absolute(), as_of or today(), fetch_modules)

    def with_progress(self, progress: Callable[[str], None]) -> Self:
        return replace(self, progress=progress)

    def job_config(self) -> "Config":
        """The config of `run` and `schedule`, which must have a team."""
        if self.config is None or not self.config.teams:
            file = self.config.path if self.config else "the config"
            raise UsageError(f"{file}: there is no [[teams]] table, so there is nothing to check")
        return self.config

    @property
    def git_mirror(self) -> str | None:
        configured = self.config.git_mirror if self.config else None
        return os.environ.get("AZTRACK_GIT_MIRROR") or configured

    @property
    def fetches_modules(self) -> bool:
        configured = bool(self.config and self.config.fetch_modules)
        return configured if self.fetch_modules is None else self.fetch_modules

    @property
    def source_settings(self) -> Mapping[str, SourceSettings]:
        return self.config.sources if self.config else {}

    @property
    def notice_sources(self) -> list[NoticeSource]:
        return self.config.notice_sources if self.config else []

    def source_ages(self, store: "Store") -> tuple[Freshness, ...]:
        """Return how fresh each enabled source is, and each URL of notices."""
        states = store.states()
        urls = (url.name for url in self.notice_sources if isinstance(url, NoticeUrl))
        published = (
            freshness(SourceInfo(name, "", ""), states.get(name, SourceState(name)), self.as_of)
            for name in urls
        )
        return (*source_freshness(store, self.as_of, self.source_settings), *published)

    @property
    def own_paths(self) -> list[Path]:
        """The files and folders that aztrack writes, which a scan must skip."""
        database = self.database.resolve()
        report = [self.config.resolve(self.config.report.folder).resolve()] if self.config else []
        return [database, cache_folder(database), *report]

    @property
    def module_cache(self) -> Path:
        """The folder for fetched modules. It is inside `code_cache`, and may not exist yet."""
        return (cache_folder(self.database.resolve()) / "teams").resolve() / "modules"

    def code_cache(self) -> Path:
        """The folder for clones and parse results, which only its owner may read."""
        folder = self.module_cache.parent
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise TrackerError(f"cannot create {folder}: {error.strerror}") from None
        return folder

    @contextmanager
    def open_store(self) -> Iterator["Store"]:
        from tracker.catalog.bundle import open_store

        with open_store(self.database) as store:
            yield store

    @contextmanager
    def open_catalog(
        self, on_note: Callable[[str], None] = lambda _: None
    ) -> Iterator[tuple["Store", CatalogView]]:
        """Open the catalog in one read transaction, so that a concurrent sync cannot change it.

        `on_note` is told of the config's notices that are not applied.
        """
        with self.open_store() as store, store.database.querying():
            own = OwnNotices(self.notice_sources, store)
            for note in own.notes:
                on_note(note)
            yield store, CatalogView(store, self.as_of, own.notices)
