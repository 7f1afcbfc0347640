"""Sending a digest through an SMTP server."""

import smtplib
import ssl
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from email.utils import parseaddr

from tracker.config import Config
from tracker.config.secrets import reveal
from tracker.config.settings import SmtpSettings
from tracker.digests.channel import NoAnswer
from tracker.digests.mail import mail_message
from tracker.errors import TrackerError
from tracker.model.digests import Digest

_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class Mailer:
    """The email channel. A run shares one instance, so that a server that is down is tried only once."""

    name = "email"
    suffix = ".eml"

    def __init__(self, settings: SmtpSettings, config: Config) -> None:
        self._settings = settings
        self._config = config
        # Fifty teams must not mean fifty timeouts, or an account locked by fifty wrong passwords.
        self._outage: TrackerError | None = None

    def render(self, digest: Digest, recipients: Sequence[str]) -> bytes:
        return mail_message(digest, self._settings.sender, recipients)

    def send(self, digest: Digest, recipients: Sequence[str]) -> Mapping[str, str]:
        message = self.render(digest, recipients)
        if self._outage:
            raise self._outage
        try:
            server = self._open()
        except TrackerError as error:
            self._outage = error
            raise
        with closing(server):
            try:
                refused = server.sendmail(parseaddr(self._settings.sender)[1], recipients, message)
            except smtplib.SMTPRecipientsRefused as error:
                # After a 421 reply, smtplib does not try the remaining recipients.
                last = list(error.recipients.values())[-1]
                refused = {to: error.recipients.get(to, last) for to in recipients}
            except smtplib.SMTPResponseException as error:
                raise TrackerError(_cause(error)) from None
            except OSError as error:
                raise NoAnswer(_cause(error)) from None
            # The server has accepted the message, so a failure of QUIT does not matter.
            with suppress(OSError):
                server.putcmd("quit")
        return {to: _reply(*answer) for to, answer in refused.items()}

    def _open(self) -> smtplib.SMTP:
        settings, timeout = self._settings, self._config.delivery_timeout
        host, port = settings.host, settings.port or _PORTS[settings.security]
        password = reveal(settings.password, self._config.folder) if settings.password else ""
        if not f"{settings.username}{password}".isascii():
            raise TrackerError("the SMTP username and password must be ASCII")
        context = self._tls_context()
        server: smtplib.SMTP | None = None
        try:
            if settings.security == "tls":
                server = smtplib.SMTP_SSL(host, port, timeout=timeout, context=context)
            else:
                server = smtplib.SMTP(host, port, timeout=timeout)
            if settings.security == "starttls":
                server.starttls(context=context)
            if settings.username:
                server.login(settings.username, password)
        except (OSError, UnicodeError) as error:
            if server:
                server.close()
            raise TrackerError(f"{host}:{port}: {_cause(error)}") from None
        return server

    def _tls_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if file := self._settings.ca_file:
            try:
                context.load_verify_locations(self._config.resolve(file))
            except OSError as error:
                raise TrackerError(f"smtp.ca_file cannot be used ({error.strerror})") from None
        return context


def _cause(error: Exception) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            # The server's reply is left out, since it could repeat the password.
            return f"the login was refused ({error.smtp_code})"
        case smtplib.SMTPResponseException():
            return _reply(error.smtp_code, error.smtp_error)
        case ssl.SSLCertVerificationError():
            return f"the certificate is not trusted ({error.verify_message}); see smtp.ca_file"
        case ssl.SSLError():
            return f"TLS failed ({error.reason}); check smtp.security and smtp.port"
    return str(error) or type(error).__name__


def _reply(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"{code} {' '.join(words.split())[:200]}"
