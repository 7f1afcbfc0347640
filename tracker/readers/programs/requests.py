"""A program's URLs as usages: one for each request, where its URL is first written whole."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from functools import cache

from tree_sitter import Node

from tracker.model.usage import Observation, Usage
from tracker.readers import values
from tracker.readers.not_read.named_versions import calls_arm
from tracker.readers.programs.evaluator import Evaluator
from tracker.readers.programs.explained import Explained
from tracker.readers.programs.purposes import Purpose, http_method, purposes
from tracker.readers.programs.texts import Entries, Folded, Items, Text, Thing, is_another_service
from tracker.readers.programs.urls import Url, urls_in
from tracker.readers.rest.requests import request_usages
from tracker.readers.source import Place
from tracker.readers.values import UNKNOWN, Value


class Requests:
    def __init__(
        self,
        evaluator: Evaluator,
        explained: Explained,
        root: str,
        *,
        is_test: bool,
        is_mocked: bool,
    ) -> None:
        self._evaluator = evaluator
        self._code = evaluator.code
        self._explained = explained
        self._root = root
        self._is_test = is_test
        self._is_mocked = is_mocked
        self._calls_arm = calls_arm(self._code.source.text)
        self._calls: dict[Text, frozenset[Hashable]] = {}

    def observations(self, in_commands: Set[Text], sdk_calls: Set[Node]) -> Iterator[Observation]:
        """The strings of commands, and the calls of SDKs, have been read already."""
        urls: dict[Text, Url] = {}
        for url in urls_in(self._evaluator):
            if url.node not in sdk_calls:
                urls.setdefault(url.text, url)
        uses = {url.node: [*purposes(self._code, url.node)] for url in urls.values()}
        live = [url for url in urls.values() if self._is_call(url, uses[url.node])]
        outer: dict[Text, list[Text]] = defaultdict(list)
        for url in live:
            for source in url.text.sources():
                outer[source].append(url.text)
        for url in live:
            text = url.text
            if self._calls_of(text) or is_another_service(text):
                self._explained.add(text, url.node, url.at)
            if text in in_commands or not url.counts or self._is_only_a_part(text, outer):
                continue
            same = (each for each in (text, *text.sources()) if each in urls)
            whole = [each for each in same if self._calls_of(each) == self._calls_of(text)]
            place = self._code.place(self._first(urls, whole).at)
            yield from self._observe(text, place, uses[urls[whole[-1]].node])

    def _first(self, urls: dict[Text, Url], whole: Sequence[Text]) -> Url:
        """A function's calls that add nothing to a URL leave it where the function writes it."""
        url = urls[whole[-1]]
        calls = self._calls_of(url.text)
        alike = (each for each in urls.values() if each.node == url.node == each.at)
        return next((each for each in alike if self._calls_of(each.text) == calls), url)

    def _is_call(self, url: Url, uses: Sequence[Purpose]) -> bool:
        is_text = all(each.kind == "text" for each in uses)
        if self._is_mocked or (is_text and self._is_test):
            self._explained.add(url.text, url.node, url.at)
        # What a test is not seen to send may be only its data, and stays unresolved.
        is_sent = any(each.kind == "sent" for each in uses)
        return not is_text and (not self._is_test or (is_sent and not self._is_mocked))

    def _is_only_a_part(self, text: Text, outer: dict[Text, list[Text]]) -> bool:
        """Whether a longer string that holds it tells as much, or shows that it is not ARM's."""
        is_known = self._has_usage(text)
        return any(
            self._has_usage(longer)
            or (self._calls_of(longer) and not is_known)
            or (is_another_service(longer) and not text.text.startswith("http"))
            for longer in outer[text]
        )

    def _has_usage(self, text: Text) -> bool:
        return any(isinstance(call, tuple) and call[0] is Usage for call in self._calls_of(text))

    def _calls_of(self, text: Text) -> frozenset[Hashable]:
        if text not in self._calls:
            self._calls[text] = frozenset(
                (Usage, each.arm_type, each.api_version) if isinstance(each, Usage) else each
                for each in self._observe(text, Place(self._code.source, 0, 0), ())
            )
        return self._calls[text]

    def _observe(self, text: Text, place: Place, uses: Sequence[Purpose]) -> Iterator[Observation]:
        senders = [each.call for each in uses if each.call and each.kind == "sent"]
        method: Value = UNKNOWN
        body: Value = None
        if len(senders) == 1:
            method = http_method(self._code.method(senders[0])[1]) or UNKNOWN
            named = self._evaluator.arguments(senders[0].arguments, self._evaluator.outermost).named
            sent = named.get("json") or named.get("data")
            body = _as_value(sent) if sent else None
        return request_usages(
            text.as_value(), place, self._root, body=body, method=method, to_arm=self._calls_arm
        )


def _as_value(body: Folded) -> Value:
    @cache  # Members are shared, so a few lines can describe a vast body.
    def convert(thing: Thing) -> Value:
        if isinstance(thing, Entries):
            fields = {key: values.Field(key, any_of(each)) for key, each in thing.entries.items()}
            return values.Object(fields, not thing.exact)
        if isinstance(thing, Items):
            return values.Array([*map(any_of, thing.items)], thing.exact)
        return thing.as_value() if isinstance(thing, Text) else UNKNOWN

    def any_of(folded: Folded) -> Value:
        return values.either(convert(thing) for thing, _ in folded)

    return any_of(body)
