"""A git server and a module registry on loopback, over TLS, and archives for them to serve."""

import io
import json
import os
import ssl
import stat
import subprocess
import tarfile
import zipfile

from tests.helpers.clusters import azapi
from tests.helpers.upstreams import Reply, WebServer


def preview(month):
    """A declaration whose API version tells which code was read."""
    return azapi(f"2023-{month:02}-02-preview")


def in_modules(files):
    """Leave out the team's own files, which a finding in a module names too."""
    return [file for file in files if file.startswith("example/")]


def module_call(source, version=None, name="m"):
    constraint = f'  version = "{version}"\n' if version else ""
    return f'module "{name}" {{\n  source = {json.dumps(source)}\n{constraint}}}\n'


class TlsServer(WebServer):
    def __init__(self, authority, name="127.0.0.1"):
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        accept = self._server.get_request

        def accept_tls():
            connection, peer = accept()
            return context.wrap_socket(connection, server_side=True), peer

        self._server.get_request = accept_tls
        self.host = f"{name}:{self._server.server_port}"
        self.url = f"https://{self.host}"
        self._versions = {}

    @property
    def authorizations(self):
        return {request.headers.get("Authorization") for request in self.requests} - {None}

    def serve_git(self, path, repository, authorization=None):
        """Serve a repository at `path`, and return its URL."""

        def serve(request):
            listing = request.method == "GET"
            answer = subprocess.run(
                ["git", "upload-pack", "--stateless-rpc", *["--advertise-refs"] * listing, "."],
                cwd=repository.path,
                input=request.body,
                env=os.environ | {"GIT_PROTOCOL": "version=2"},
                capture_output=True,
            ).stdout
            kind = "advertisement" if listing else "result"
            return Reply(answer, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

        for end in ("info/refs", "git-upload-pack"):
            self.routes[f"{path}/{end}"] = guarded(serve, authorization)
        return self.url + path

    def publish(self, module, version, location, token=None, as_json=False):
        """Add a version of `OWNER/NAME/SYSTEM` to the registry."""
        versions = self._versions.setdefault(module, [])
        versions.append({"version": version})
        download = (
            json_reply({"location": location})
            if as_json
            else Reply(status=204, headers={"X-Terraform-Get": location})
        )
        bearer = token and f"Bearer {token}"
        self.routes |= {
            "/.well-known/terraform.json": json_reply({"modules.v1": "/api/modules/"}),
            f"/api/modules/{module}/versions": guarded(
                lambda _: json_reply({"modules": [{"versions": versions}]}), bearer
            ),
            f"/api/modules/{module}/{version}/download": guarded(lambda _: download, bearer),
        }


def guarded(route, authorization):
    def answer(request):
        if authorization and request.headers.get("Authorization") != authorization:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="modules"'})
        return route(request)

    return answer


def json_reply(value):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json"})


def redirect(url):
    return Reply(status=302, headers={"Location": url})


class Link(str):
    """In an archive, a symbolic link to this path."""


class HardLink(str):
    """In a tar file, a hard link to this path."""


def tar_of(files, compression="gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(text, Link | HardLink):
                member.type = tarfile.SYMTYPE if isinstance(text, Link) else tarfile.LNKTYPE
                member.linkname = text
                tar.addfile(member)
            else:
                member.size = len(text.encode())
                tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as zipped:
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            kind = stat.S_IFLNK if isinstance(text, Link) else stat.S_IFREG
            member.external_attr = (kind | 0o644) << 16
            zipped.writestr(member, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
