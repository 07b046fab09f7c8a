"""Where the server listens, and the rule that other machines are served only over TLS."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from autograder.errors import CourseError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 8890
    url: str = ""  # what markers type, if a proxy stands in front
    certificate: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if self.port > 65535:
            raise CourseError(f"There is no port {self.port}: the highest is 65535.")
        if self.key and not self.certificate:
            raise CourseError("--key needs its --certificate.")
        if not is_loopback(self.host) and not self.certificate:
            raise CourseError(
                f"Other machines could reach {self.host!r}, so it is served only over TLS. Give "
                "--certificate and --key, or leave out --host and use a proxy or an SSH tunnel."
            )
        url = urlsplit(self.url)
        is_local = url.scheme == "http" and is_loopback(url.hostname or "")
        if self.url and not (is_local or (url.scheme == "https" and url.hostname)):
            raise CourseError(f"--url must begin with https://, and {self.url!r} does not.")

    def tls(self) -> ssl.SSLContext | None:
        if self.certificate is None:
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key)
        except OSError as error:
            files = f"{self.certificate}" + (f" and {self.key}" if self.key else "")
            raise CourseError(
                f"A PEM certificate and its key could not be read from {files}: {error}"
            ) from error
        return context

    def base(self, port: int) -> str:
        """The URL of the first page, when the server has got `port`."""
        if self.url:
            return self.url.rstrip("/") + "/"
        host = socket.getfqdn() if self.host in ("", "0.0.0.0", "::") else self.host
        scheme = "https" if self.certificate else "http"
        return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}/"
