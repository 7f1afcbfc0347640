"""The settings of a Kubernetes object."""

from functools import partial

from tracker.readers.kubernetes.manifests import Manifest
from tracker.readers.settings import Settings
from tracker.readers.values import Array, Either, Object, Value, either


def settings_of(manifest: Manifest, *, inside_spec: bool) -> Settings:
    """Everything in `spec`, apart from embedded objects. Unless `inside_spec`, paths start with it.

    Raises BadFile past a limit.
    """
    settings = Settings()
    settings.complete = manifest.complete
    if spec := manifest.body.fields.get("spec"):
        own = _own_part(spec.value, {})
        settings.add_body(own if inside_spec else Object({"spec": spec.with_value(own)}))
    return settings


def _own_part(value: Value, done: dict[Value, Value]) -> Value:
    if not isinstance(value, Array | Either | Object):
        return value
    if value in done:
        return done[value]
    if isinstance(value, Array):
        done[value] = Array([_own_part(item, done) for item in value.items], value.exact)
    elif isinstance(value, Either):
        done[value] = either(_own_part(option, done) for option in value.options)
    elif {"apiVersion", "metadata"} <= value.fields.keys():
        done[value] = Object({})
    else:
        fields = {
            name: field.with_value(partial(_own_part, field.value, done))
            for name, field in value.fields.items()
            if not name.startswith("$")  # `$patch` and the like are instructions to kustomize.
        }
        done[value] = Object(fields, value.open)
    return done[value]
