"""Writing a web app's container image as a registry's URL and a name with its tag."""

import re

from tracker.fixes.terraform.hcl.arguments import place_argument
from tracker.fixes.terraform.hcl.bodies import Body
from tracker.fixes.terraform.hcl.drafts import Draft
from tracker.fixes.terraform.hcl.expressions import Expr, Unwritable
from tracker.fixes.terraform.hcl.site import Frame, Site
from tracker.fixes.terraform.steps import ToImage

_DOCKER_HUB = "index.docker.io"
# Docker takes the first part of a name for a host only if it has a dot or a port.
_HOST = re.compile(r"(?:[\w-]+[.:][\w.:-]+|\$\{[^{}]*\.login_server\})(?=/)")
_PLAIN_START = re.compile(r"[\w-]+/|[\w.-]+$")


def write_image(site: Site, frame: Frame, step: ToImage, draft: Draft) -> None:
    items = [frame.body.get(path.rpartition(".")[2]) for path in step.parts]
    written = [item for item in items if item and not item.value.is_null]
    if not written:
        draft.cuts += filter(None, items)
        return
    *_, name, tag = items
    to, url = site.destination(frame, step.to), site.destination(frame, step.registry)
    unsure = any(site.may_be_null(item.value, item, frame) for item in written)
    taken = frame.body.get(to.name) or frame.body.get(url.name)
    if not (name in written and tag in written) or unsure or taken or _may_hold_a_login(site):
        raise Unwritable(step.otherwise)
    assert name
    assert tag
    path = "/".join(item.value.in_template for item in written if item is not tag)
    if len(written) > 2:
        host = written[0].value.in_template
    elif found := _HOST.match(path):
        host = found[0]
    elif _PLAIN_START.match(path):
        host = ""
    else:
        raise Unwritable(step.otherwise)
    repository = path.removeprefix(f"{host}/")
    image = f'"{repository}:{tag.value.in_template}"'
    place_argument(site, frame, name, to, step.to, image, draft)
    place_argument(site, frame, tag, url, step.registry, f'"https://{host or _DOCKER_HUB}"', draft)
    draft.cuts += (item for item in items[:-2] if item)


def _may_hold_a_login(site: Site) -> bool:
    """The new arguments overwrite the app settings that name the registry and its credentials."""
    settings = Body(site.declaration).get("app_settings")
    return settings is not None and not _lacks_registry_keys(settings.value, site)


def _lacks_registry_keys(value: Expr, site: Site, depth: int = 0) -> bool:
    if value.members is not None:
        return not any(key.upper().startswith("DOCKER_REGISTRY_SERVER_") for key in value.members)
    local = re.fullmatch(r"local\.([\w-]+)", value.text)
    parts = [site.module.local(local[1])] if local and depth < 8 else value.arguments("merge")
    return parts is not None and all(
        each and _lacks_registry_keys(each, site, depth + 1) for each in parts
    )
