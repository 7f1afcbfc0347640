"""A real SMTP server on loopback, with TLS and a login."""

import email
import email.policy
import socket
import ssl

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

PASSWORD = "correct-horse"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class MailServer:
    """`on_data` runs once a message is stored, and may return another answer than 250."""

    def __init__(self, folder, security="starttls", name="127.0.0.1"):
        self.deliveries = []
        self.refusing = set()
        self.logins = 0
        self.on_data = None
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(context)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        if security == "tls":
            options = {"ssl_context": context, "auth_require_tls": False}
        elif security == "starttls":
            options = {"tls_context": context, "require_starttls": True, "auth_required": True}
        else:
            options = {"auth_require_tls": False}
        self.port = free_port()
        self._controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self._login, **options
        )
        self._controller.start()
        self.settings = (
            f'[smtp]\nhost = "127.0.0.1"\nport = {self.port}\nsecurity = "{security}"\n'
            'from = "aztrack <aztrack@example.com>"\nusername = "aztrack"\n'
            'password = { env = "SMTP_PASSWORD" }\nca_file = "ca.pem"\n'
        )

    def inbox(self, address):
        return [message for recipients, message in self.deliveries if address in recipients]

    def close(self):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusing:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.deliveries.append((envelope.rcpt_tos, message))
        return (self.on_data and self.on_data()) or "250 OK"

    def _login(self, server, session, envelope, mechanism, data):
        self.logins += 1
        return AuthResult(success=data.password == PASSWORD.encode(), handled=False)


def plain_text(message):
    return message.get_body(["plain"]).get_content()
