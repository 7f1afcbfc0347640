"""Deployment scripts, which Azure runs in an image with one release of the CLI or of Az."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from tracker.model.releases import RELEASE, Pin
from tracker.model.usage import Location, Observation, SensitiveValue, Unresolved
from tracker.readers.arm.operations import Link, elements
from tracker.readers.arm.operations import member as arm_member
from tracker.readers.literals import origin_of
from tracker.readers.rest.in_values import Requests
from tracker.readers.scripts.commands import ClientPins, Language
from tracker.readers.scripts.in_values import calls_of_script, environment_of, held_by
from tracker.readers.scripts.pins.versions import AZ, AZ_POWERSHELL
from tracker.readers.scripts.usages import script_arguments
from tracker.readers.source import Place
from tracker.readers.strings import text_of
from tracker.readers.strings.traced import substitute
from tracker.readers.values import HOLE, Value, either, options

if TYPE_CHECKING:
    from tracker.readers.deployments.context import RootContext

_DEPLOYMENT_SCRIPTS = "microsoft.resources/deploymentscripts"
_VERIFIED_MODULE = "avm/res/resources/deployment-script"
_RELEASES: dict[Language, str] = {"shell": "azCliVersion", "powershell": "azPowerShellVersion"}
_KINDS: dict[str, Language] = {"azurecli": "shell", "azurepowershell": "powershell"}


def calls_in(
    kind: str, body: Value, context: "RootContext", place: Place, root: str, at: Location
) -> Iterator[Observation]:
    """Yield the calls of a resource's script, or else those of the URLs in its properties.

    `kind` is its ARM type, or the name of a verified module whose parameters `body` holds.
    """
    if kind.lower() not in (_DEPLOYMENT_SCRIPTS, _VERIFIED_MODULE):
        requests = Requests(root, place)
        found = list(requests.within(body, place))
        yield from held_by(at.address, found, requests.files)
        return
    properties = body if kind == _VERIFIED_MODULE else arm_member(body, "properties")
    for script in DeploymentScript.each_in(body, properties, arm_member):
        files = [context.script_at(one.path) for one in options(script.uri) if type(one) is Link]
        content = either([script.content, *files]) if files else script.content
        yield from script._replace(content=content).calls(place, root, at)


class DeploymentScript(NamedTuple):
    language: Language | None
    content: Value
    uri: Value
    release: Value
    environment: Mapping[str, Value]
    arguments: Value

    @classmethod
    def each_in(
        cls, body: Value, properties: Value, member: Callable[[Value, str], Value]
    ) -> "Iterator[DeploymentScript]":
        """One for each `kind` that a resource's body may have."""
        variables = elements(member(properties, "environmentVariables"))
        environment = environment_of((member(v, "name"), member(v, "value")) for v in variables)
        kinds = [_KINDS.get(text_of(kind).lower()) for kind in options(member(body, "kind"))]
        content, uri = member(properties, "scriptContent"), member(properties, "primaryScriptUri")
        languages: list[Language | None] = [*dict.fromkeys(filter(None, kinds))]
        for language in languages or [None]:
            release = member(properties, _RELEASES[language]) if language else None
            yield cls(language, content, uri, release, environment, member(properties, "arguments"))

    def calls(self, place: Place, root: str, at: Location) -> Iterator[Observation]:
        yield SensitiveValue()
        if not any(text_of(one).strip(HOLE) for one in options(self.content)):
            is_remote = any(text_of(one).strip(HOLE) for one in options(self.uri))
            detail = "it is at a URL" if is_remote else "its text could not be worked out"
            yield Unresolved(at, "a deployment script was not read", detail, only_version=True)
            return
        # A quoted argument is written with backslashes before its quotes.
        line = substitute(text_of(self.arguments), '\\"', '"')
        numbered = script_arguments(line, place, self.language or "shell")
        environment = {**self.environment, **numbered}
        for pins in _pins(self.language, self.release):
            yield from calls_of_script(
                self.content, self.language, place, root, at.address, environment, pins
            )


def _pins(language: Language | None, release: Value) -> Iterator[ClientPins]:
    """Yield the pins for each image that a deployment script may run in."""
    client = AZ_POWERSHELL if language == "powershell" else AZ
    known = [one for one in options(release) if isinstance(one, str) and RELEASE.fullmatch(one)]
    for one in known:
        yield {client: Pin(exact=str(one), origins=(origin_of(one, one),))}
    if not known:
        yield {}
