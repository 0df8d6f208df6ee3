"""Serves the handshake over OPC UA. Its library loads only in the server's own thread."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from askless.devices.tls import located
from askless.errors import SettingsError
from askless.line.handshake import Trigger
from askless.line.health import quieten
from askless.line.plc import PlcServer, listen
from askless.line.settings import OpcUaSettings
from askless.system.extras import require

_POLL = 0.01  # seconds between looks for a result, for clients that subscribe


class Identity(NamedTuple):
    """The server's certificate and key, as DER."""

    certificate: bytes
    key: bytes
    uri: str  # a client refuses a server whose application URI is not its certificate's


def load_identity(settings: OpcUaSettings, folder: Path) -> Identity | None:
    """Fails at once on what no retry would mend: a missing extra, or a wrong file."""
    require("asyncua", "opcua")
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

    cert_file, key_file = located(settings.cert_file, folder), located(settings.key_file, folder)
    if not cert_file or not key_file:
        return None
    try:
        certificate = x509.load_pem_x509_certificate(cert_file.read_bytes())
        key = serialization.load_pem_private_key(key_file.read_bytes(), None)
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        uri = names.get_values_for_type(x509.UniformResourceIdentifier)[0]
        if isinstance(key, RSAPrivateKey) and key.public_key() == certificate.public_key():
            der = serialization.Encoding.DER
            plain = key.private_bytes(der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
            return Identity(certificate.public_bytes(der), plain, uri)
    except (OSError, ValueError, TypeError, IndexError, x509.ExtensionNotFound):
        pass
    raise SettingsError(
        f"Settings `cert_file` and `key_file`: {cert_file} must be a certificate with a URI among its alternative "
        f"names, and {key_file} its RSA key, without a passphrase. Both are in PEM form."
    )


class OpcUaServer(PlcServer):
    def __init__(
        self,
        settings: OpcUaSettings,
        folder: Path,
        on_trigger: Callable[[Trigger], None],
        is_online: Callable[[], bool],
    ) -> None:
        self._settings, self._identity = settings, load_identity(settings, folder)
        super().__init__("opcua", settings, folder, on_trigger, is_online)
        quieten("asyncua")

    def _work(self) -> None:
        listen(self._settings).close()  # it names the cause, and spares the seconds that building a server takes
        asyncio.run(self._serve())

    async def _serve(self) -> None:
        from askless.line.opcua_nodes import Nodes, build_server

        server = await build_server(self._settings, self._identity)
        nodes = Nodes(server, self.handshake)
        await nodes.create()
        async with server:
            self.gauge.up(f"Listening on {self._settings.host}:{self._settings.port}.")
            while not self.stopping.is_set():
                await nodes.refresh()
                await asyncio.sleep(_POLL)
