"""The marketplace image of a VM, scale set or Batch pool, as `publisher:offer:sku`."""

from itertools import combinations, product

from tracker.analysis.sent_values import Sent, SentValues
from tracker.model.retirements import Condition
from tracker.model.usage import go_together

IMAGE_PROPERTY = "image"
_IMAGE_REFERENCES = (
    "properties.storageProfile.imageReference",
    "properties.virtualMachineProfile.storageProfile.imageReference",
    "properties.deploymentConfiguration.virtualMachineConfiguration.imageReference",
)
_NAMES = ("publisher", "offer", "sku")


def image_parts(sku_path: str) -> list[Condition]:
    """Return conditions on the properties that name an image, given the path of one of them."""
    return [Condition(f"{sku_path.rpartition('.')[0]}.{name}") for name in _NAMES]


def images(own: SentValues) -> list[Sent]:
    """Return each image at the setting of its SKU."""
    # A command's option names the whole image.
    found = [sent._replace(spelling=sent.value) for sent in own.of(IMAGE_PROPERTY) if sent.value]
    for path in _IMAGE_REFERENCES:
        parts = (own.of(f"{path}.{name}") for name in _NAMES)
        for publisher, offer, sku in product(*parts):
            values = [sent.value for sent in (publisher, offer, sku) if sent.value]
            if len(values) == 3 and all(
                go_together(one.element, other.element)
                for one, other in combinations((publisher, offer, sku), 2)
            ):
                found.append(sku._replace(value=":".join(values), spelling=":".join(values)))
    return found
