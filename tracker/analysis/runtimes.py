"""The language runtime of an app, such as `node 20`, however the code spells it."""

import re
from collections.abc import Iterator

from tracker.analysis.provider_rewrites import (
    APP_SETTINGS,
    EXTENSION_VERSION,
    PROVIDERS,
    WORKER_RUNTIME,
    plain_name,
)
from tracker.analysis.relatives import Relatives
from tracker.analysis.sent_values import Sent, SentValues
from tracker.model.usage import go_together, outside_lists

SITES = "Microsoft.Web/sites"
SITE_TYPES = {f"{SITES}{child}".lower() for child in ("", "/config", "/slots", "/slots/config")}

_LANGUAGES = {
    "dotnet-isolated": "dotnet",
    "dotnetcore": "dotnet",
    "jbosseap": "jboss",
    "powershellcore": "powershell",
}
_JAVA_SERVERS = {"jbosseap", "tomcat", "wildfly"}
_WITH_MINOR = {"go", "php", "powershell", "python", "ruby", "tomcat"}
_WINDOWS_PROPERTIES = {
    "javaVersion": "java",
    "netFrameworkVersion": "dotnet",
    "nodeVersion": "node",
    "phpVersion": "php",
    "powerShellVersion": "powershell",
    "pythonVersion": "python",
}
_UNASKED_PHP = ("php", "5.6")
_FLEX = "properties.functionAppConfig.runtime"
_OPTION = "runtime"
"""What a command's option sets, whole or as its `name` and `version`. The plan decides the property."""
_NODE_SETTING = "WEBSITE_NODE_DEFAULT_VERSION"
_STACK = "siteconfig.applicationstack"
_STACK_ARGUMENT = re.compile(
    r"siteconfig\.applicationstack\."
    r"(dotnet(core)?|go|java|node|php|powershellcore|python|ruby|tomcat)version"
)


def runtimes(own: SentValues, relatives: Relatives, derived: str) -> list[Sent]:
    """Return the values of one of `RUNTIME_PROPERTIES` that a declaration names."""
    if own.subject.tool in PROVIDERS and own.arm_type != own.subject.arm_types[0]:
        return []  # One resource is the whole app, and is read as its own type.
    found: list[Sent] = []
    # The copies that a loop makes can differ in kind and in language.
    for variant in dict.fromkeys(outside_lists(sent.element) for sent in _versions(own)):
        app = _App(own.within(variant), relatives)
        if derived.lower() != ("webappruntime" if app.runs_functions else "functionruntime"):
            found += (
                sent._replace(value=runtime, spelling=sent.value)
                for language, version, sent in app.stacks()
                if outside_lists(sent.element) == variant
                and (runtime := _runtime(language, version))
            )
    return found


def _versions(own: SentValues) -> Iterator[Sent]:
    """Yield every value that may be the version of a language."""
    for path in (f"{_FLEX}.version", _OPTION, f"{_OPTION}.version"):
        yield from own.of(path)
    yield from _app_setting(own, _NODE_SETTING)
    for name in ("linuxFxVersion", "javaContainerVersion", *_WINDOWS_PROPERTIES):
        yield from _config(own, name)
    for mapped in own.declaration.settings if own.subject.timeline else ():
        if plain_name(mapped.name).startswith(_STACK):
            yield from own.from_setting(mapped)


def _runtime(language: str, version: str) -> str | None:
    language = _LANGUAGES.get(language.lower(), language.lower())
    if language == "java":
        version = re.sub(r"^(1\.|jre|java)", "", version, flags=re.IGNORECASE)
    numbers = re.match(r"[~v]?(\d+)(\.\d+)?", version, re.IGNORECASE)
    # Windows spells the .NET Framework as v2.0 to v4.8, and that lives as long as Windows does.
    if not numbers or (language == "dotnet" and re.match("v[2-4]|4", version, re.IGNORECASE)):
        return None
    minor = (numbers[2] or ".0") if language in _WITH_MINOR else ""
    return f"{language} {numbers[1]}{minor}"


_Stack = tuple[str, str, Sent]
"""A language and a version as they are written, and the setting that gives the version."""


class _App:
    """One declaration of an app, a slot or their config, read with the rest of that app."""

    def __init__(self, own: SentValues, relatives: Relatives) -> None:
        self._own = own
        sites = relatives.parents(own) if _is_config(own) else [own]
        configs = [
            config
            for site in sites
            for config in relatives.children(site, "config")
            if not (_is_config(own) and config.declaration is own.declaration)
        ]
        self._parts = [own, *sites, *configs]
        self._kind = ",".join(kind for site in sites for kind in _kinds(site, relatives))

    @property
    def runs_functions(self) -> bool:
        return "functionapp" in self._kind or any(
            _app_setting(part, WORKER_RUNTIME)
            or _app_setting(part, EXTENSION_VERSION)
            or part.inside("properties.functionAppConfig")
            for part in self._parts
        )

    def stacks(self) -> Iterator[_Stack]:
        own = self._own
        if arguments := list(self._stack_arguments()):
            yield from arguments
            return
        for path in (_FLEX, _OPTION):
            yield from _paired(own.of(f"{path}.name"), own.of(f"{path}.version"))
        for sent in (*_config(own, "linuxFxVersion"), *own.of(_OPTION)):
            yield from _named_stacks(sent)
        if not self._runs_on_linux:
            yield from self._on_windows()

    @property
    def _runs_on_linux(self) -> bool:
        return "linux" in self._kind or any(
            any(sent.unknown or sent.value for sent in _config(part, "linuxFxVersion"))
            or "true" in _texts(part.of("properties.reserved"))
            for part in self._parts
        )

    def _stack_arguments(self) -> Iterator[_Stack]:
        """Yield azurerm's `application_stack`, which it turns into each of the other spellings."""
        by_name: dict[str, list[Sent]] = {}
        for mapped in self._own.declaration.settings if self._own.subject.timeline else ():
            by_name.setdefault(plain_name(mapped.name), []).extend(self._own.from_setting(mapped))
        current = {_LANGUAGES.get(v, v) for v in _texts(by_name.get(f"{_STACK}.currentstack", []))}
        for name, values in by_name.items():
            if found := _STACK_ARGUMENT.fullmatch(name):
                language = _LANGUAGES.get(found[1], found[1])
                # A state has a version of every language.
                if not current or ("java" if language == "tomcat" else language) in current:
                    yield from ((language, (s.value or "").rpartition("|")[2], s) for s in values)
        for server in ("javaserver", "javacontainer"):
            names, versions = (
                by_name.get(f"{_STACK}.{server}{end}", []) for end in ("", "version")
            )
            yield from (each for each in _paired(names, versions) if each[0].lower() != "java")

    def _on_windows(self) -> Iterator[_Stack]:
        """Windows takes a version of each language, and templates often set some that no code uses."""
        own = self._own
        found = _windows_stacks(own)
        chosen = [sent for part in self._parts for sent in _chosen_language(part)]
        if "workflowapp" in self._kind:  # Azure keeps the .NET host of a logic app current.
            languages = {"node"}
        elif chosen:
            languages = {_LANGUAGES.get(name, name) for name in _texts(chosen)}
        else:
            # PHP 5.6 and Node.js are what an exported template has without being asked.
            found = [each for each in found if each[:2] != _UNASKED_PHP]
            named = (each[:2] for part in self._parts for each in _windows_stacks(part))
            languages = {each[0] for each in named if each != _UNASKED_PHP} - {"node"} or {"node"}
            if self.runs_functions:  # Beside another language, .NET is only the Functions host.
                languages = languages - {"dotnet"} or languages
        yield from (each for each in found if each[0] in languages)
        if "java" in languages:
            servers = _paired(_config(own, "javaContainer"), _config(own, "javaContainerVersion"))
            yield from (each for each in servers if each[0].lower() != "java")


def _named_stacks(sent: Sent) -> Iterator[_Stack]:
    """Read `NODE|18-lts`, or the az CLI's `NODE:18-lts` and `JAVA:11:TOMCAT:9.0`."""
    language, version, server, release, *_ = (*re.split("[|:]", sent.value or ""), "", "", "")
    yield language.strip(), version.strip(), sent
    # A Java server has its JDK after it, as in `TOMCAT|9.0-java11`.
    if language.lower() in _JAVA_SERVERS and (jdk := re.search(r"-(?:java|jre)(\d+)", version)):
        yield "java", jdk[1], sent._replace(variant="jdk")
    if language.lower() == "java" and server.lower() in _JAVA_SERVERS:
        yield server, release, sent._replace(variant="server")


def _windows_stacks(part: SentValues) -> list[_Stack]:
    found = [
        (language, sent.value, sent)
        for name, language in _WINDOWS_PROPERTIES.items()
        for sent in _config(part, name)
        if sent.value and not sent.mapped.setting.defaulted
    ]
    found += (("node", s.value, s) for s in _app_setting(part, _NODE_SETTING) if s.value)
    return [each for each in found if _runtime(*each[:2])]


def _is_config(part: SentValues) -> bool:
    return part.arm_type.lower().endswith("/config")


def _kinds(site: SentValues, relatives: Relatives) -> list[str]:
    """A slot that gives no kind has its app's."""
    own = _texts(site.of("kind"))
    if own or not site.arm_type.lower().endswith("/slots"):
        return own
    return [kind for app in relatives.parents(site) for kind in _texts(app.of("kind"))]


def _config(part: SentValues, name: str, key: str | None = None) -> list[Sent]:
    return part.of(
        f"properties.{name}" if _is_config(part) else f"properties.siteConfig.{name}", key
    )


def _app_setting(part: SentValues, key: str) -> list[Sent]:
    if _is_config(part):
        return part.of("properties", key) or part.of("properties.appSettings", key)
    return part.of(APP_SETTINGS, key)


def _chosen_language(part: SentValues) -> list[Sent]:
    stack = _config(part, "metadata", "CURRENT_STACK") or part.of("properties", "CURRENT_STACK")
    return _app_setting(part, WORKER_RUNTIME) or stack


def _paired(names: list[Sent], versions: list[Sent]) -> Iterator[_Stack]:
    for version in versions:
        alike = set(_texts([name for name in names if go_together(name.element, version.element)]))
        # Where both may be several things, nothing tells which version is of which language.
        if len(alike) == 1 and version.value:
            yield alike.pop(), version.value, version


def _texts(values: list[Sent]) -> list[str]:
    return [sent.value.lower() for sent in values if sent.value]
