"""A notice's text in each format in which Azure and mail programs deliver it."""

import html
import json
from email.message import EmailMessage

TYPES = {
    "aks": "Microsoft.ContainerService/managedClusters",
    "cosmos": "Microsoft.DocumentDB/databaseAccounts",
    "eventgrid": "Microsoft.EventGrid/topics",
    "quantum": "Microsoft.Quantum/workspaces",
    "redis": "Microsoft.Cache/redis",
    "sites": "Microsoft.Web/sites",
    "storage": "Microsoft.Storage/storageAccounts",
    "vault": "Microsoft.KeyVault/vaults",
}
# The day is one of Storage's API versions, so a reader that takes it for a version is caught.
SENT = "2025-01-01T08:00:00Z"


def bicep(use):
    """A template for a use such as `storage@2021-04-01`."""
    name, version = use.split("@")
    return f"resource main '{TYPES[name]}@{version}' = {{\n  name: 'main'\n}}\n"


def mail(text, subject="Action required", **content):
    message = EmailMessage()
    message["Received"] = "from a.example.com by b.example.com; 2025-01-01"
    message["From"] = "Azure <noreply@example.com>"
    message["Subject"] = subject
    message.set_content(text, **content)
    return message


def as_html(text):
    return f"<div><p>{html.escape(text).replace('2023-', '<b>2023</b>-')}</p></div>"


def _alternatives(text):
    message = mail("View this message in a browser.")
    message.add_alternative(as_html(text), subtype="html", cte="base64")
    message.add_attachment(b"\x89PNG\0", maintype="image", subtype="png", filename="logo.png")
    return message


def _attached(text):
    message = mail("Is this us?", "Fwd: Action required")
    message.add_attachment(mail(text, cte="base64"))
    return message


def health_event(text, service="", tracking_id="AB1C-D2E"):
    """A Service Health event as the activity log has it."""
    return {
        "eventTimestamp": SENT,
        "operationName": "Microsoft.ServiceHealth/actionrequired/action",
        "caller": "Microsoft.ServiceHealth",
        "httpRequest": None,
        "properties": {
            "title": "Action required",
            "communication": as_html(text),
            "trackingId": tracking_id,
            "impactStartTime": SENT,
            "impactedServices": json.dumps([{"ServiceName": service}]),
        },
    }


def _resource(**properties):
    return {"type": "Microsoft.ResourceHealth/events", "name": "AB1C-D2E", "properties": properties}


def _json(document):
    return json.dumps(document, indent=2).encode()


FORMATS = {
    "text": str.encode,
    "HTML": lambda text: as_html(text).encode(),
    "quoted-printable mail": lambda text: bytes(mail(text, cte="quoted-printable")),
    "base64 mail": lambda text: bytes(mail(text, cte="base64")),
    "UTF-16 mail": lambda text: bytes(
        mail(text.encode("utf-16"), maintype="text", subtype="plain", params={"charset": "utf-16"})
    ),
    "HTML mail": lambda text: bytes(mail(as_html(text), subtype="html", cte="base64")),
    "multipart mail": lambda text: bytes(_alternatives(text)),
    "attached mail": lambda text: bytes(_attached(text)),
    "mail's subject": lambda text: bytes(mail("See above.", text)),
    "activity log event": lambda text: _json([health_event(text)]),
    "activity log alert": lambda text: _json(
        {"data": {"context": {"activityLog": health_event(text)}}}
    ),
    "common alert schema": lambda text: _json(
        {"data": {"essentials": {"firedDateTime": SENT}, "alertContext": health_event(text)}}
    ),
    "events API": lambda text: _json(
        {"value": [_resource(title="Action required", article={"articleContent": as_html(text)})]}
    ),
    "Resource Graph rows": lambda text: _json(
        {"count": 1, "data": [_resource(Title="Action", Summary=as_html(text), LastUpdate=SENT)]}
    ),
    "Resource Graph table": lambda text: _json(
        {"columns": [{"name": "properties_Title"}, {"name": "summary"}], "rows": [["Act", text]]}
    ),
}


def answer(retiring, use):
    """What `affected` says of code whose only use is one such as `storage@2021-04-01`."""
    name, version = use.split("@")
    if retiring.covers(TYPES[name], version):
        return "yes"
    return "cannot tell" if retiring.doubts or retiring.may_cover(TYPES[name], version) else "no"
