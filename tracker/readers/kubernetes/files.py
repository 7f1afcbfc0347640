"""The objects in one file or piece of text, which may be JSON, YAML or a template of either."""

import re
from collections.abc import Iterator

from tracker.model.usage import Unresolved
from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.jsonc import Json, JsonObject
from tracker.readers.kubernetes.aso import is_aso
from tracker.readers.kubernetes.capz import is_capz
from tracker.readers.kubernetes.manifests import (
    Manifest,
    declares,
    dig,
    manifests_of,
    masked_text,
    objects_in,
    only_names_object,
)
from tracker.readers.kubernetes.placeholders import MASK, mask
from tracker.readers.kubernetes.yaml_files import YamlFile
from tracker.readers.literals import written
from tracker.readers.source import Place, Source
from tracker.readers.values import HOLE, Array, Field, Object, PartialString, Value

_ASO_VERSION = re.compile(r"\b[a-z][a-z0-9.]{0,60}\.azure\.com/v\w{0,12}\d{8}[a-z]*")
_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|// ).*|\{\{-?\s*/\*(?s:.*?)\*/", re.MULTILINE)
_OUTSIDE_OBJECT = "an ASO version is named outside any object that could be read"


class ManifestFile:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.error: BadFile | None = None
        """Why the file is malformed."""
        self.manifests: list[Manifest] = []
        self._referenced: set[str] = set()
        self._unread: list[Unresolved] = []
        if not self._read_json():
            parsed = YamlFile(source)
            self.manifests, self._referenced = parsed.manifests, parsed.referenced
            self.error, self._unread = self.error or parsed.error, parsed.unread

    def unresolved(self) -> Iterator[Unresolved]:
        """What it says about Azure that is in none of its `manifests`."""
        azure = [m for m in self.manifests if is_aso(m) or is_capz(m)]
        judged = {m.location for m in azure if MASK not in m.api_version + m.kind}
        yield from (place for place in self._unread if place.location in judged)
        known = self._referenced | {str(manifest.api_version) for manifest in azure}
        computed = {m.location.line for m in azure if MASK in m.api_version}
        text = _COMMENT.sub(lambda comment: " " * len(comment[0]), self._source.text)
        for found in () if self.error else _ASO_VERSION.finditer(text):
            at = Place(self._source, *found.span()).location()
            if found[0] not in known and at.line not in computed:
                yield Unresolved(at, _OUTSIDE_OBJECT, found[0])

    def _read_json(self) -> bool:
        source = self._source
        named_json = source.path.suffix.lower() in (".json", ".jsonc")
        if not (named_json or re.match(r'\s*[\[{][\s\[{]*"', source.text)):
            return False
        try:
            document = _value(jsonc.parse(source).value, source, None)
        except BadFile as error:
            # With a placeholder outside its strings, it may still parse as a template of YAML.
            self.error = error if named_json and MASK not in mask(source.text).text else None
            return self.error is not None
        for body, embedded in objects_in(document):
            if declares(body, embedded=embedded) and (place := body.fields["apiVersion"].place):
                self.manifests += manifests_of(body, place, complete=True)
            elif only_names_object(body):
                self._referenced.add(masked_text(dig(body, "apiVersion")))
        return True


def _value(json: Json, source: Source, place: Place | None) -> Value:
    if isinstance(json, JsonObject):
        return Object(
            {
                key: Field(
                    key,
                    _value(item, source, jsonc.value_place(source, json, key)),
                    jsonc.member_place(source, json, key),
                )
                for key, item in json.items()
            }
        )
    if isinstance(json, list):
        return Array([_value(item, source, at) for item, at in jsonc.items_of(source, json)])
    if isinstance(json, str) and re.search(f"[${{{MASK}]", json):
        masked = mask(f"-{json}").text[1:]
        if MASK in masked:
            return PartialString(masked.replace(MASK, HOLE))
    return written(json, place) if place else json
