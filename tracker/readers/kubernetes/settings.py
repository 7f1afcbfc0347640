"""The settings of a Kubernetes object."""

from tracker.model.usage import Setting
from tracker.readers.kubernetes.manifests import Manifest
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.settings import Settings
from tracker.readers.values import UNKNOWN, Array, Field, Object, Value
from tracker.readers.yaml_nodes import Fields, Items, Node
from tracker.readers.yaml_places import YamlPlaces


def settings_of(manifest: Manifest, *, inside_spec: bool) -> tuple[Setting, ...]:
    """Everything in `spec`, apart from embedded objects. Unless `inside_spec`, paths start with it."""
    fields, places = manifest.fields, manifest.places
    settings = Settings()
    if "spec" in fields.entries:
        spec = _field(fields, "spec", places)
        settings.add_body(spec.value if inside_spec else Object({"spec": spec}))
    return settings.finish(manifest.location)


def _field(fields: Fields, name: str, places: YamlPlaces) -> Field:
    return Field(name, _value(fields.entries[name][1], places), places.of_entry(fields, name))


def _value(node: Node, places: YamlPlaces) -> Value:
    if isinstance(node, Items):
        return Array([_value(item, places) for item in node.items])
    if isinstance(node, Fields):
        is_embedded = {"apiVersion", "metadata"} <= node.entries.keys()
        # A name such as `$patch` is an instruction to kustomize.
        names = [] if is_embedded else [name for name in node.entries if not name.startswith("$")]
        return Object({name: _field(node, name, places) for name in names})
    return UNKNOWN if MASK in node.text else places.constant(node)
