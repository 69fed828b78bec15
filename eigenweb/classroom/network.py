"""What a classroom needs of the local network: this computer's addresses, and a certificate."""

import datetime
import ipaddress
import os
import re
import time
from pathlib import Path

# Apple devices refuse a certificate that lasts more than 825 days.
_LIFE_DAYS, _RENEW_DAYS = 800, 730
# Windows gives an adapter's description, and other systems a short name.
_VIRTUAL_ADAPTER = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vbox|utun|tun|wg|zt)"
    r"|virtualbox|vmware|hyper-v|parallels|vpn|tap-windows|wintun|wireguard|tailscale|zerotier"
    r"|anyconnect|pangp|loopback|bluetooth",
    re.IGNORECASE,
)


def addresses() -> list[str]:
    """The IPv4 addresses that others may reach, the likeliest first."""
    import ifaddr

    found = [
        (bool(_VIRTUAL_ADAPTER.search(adapter.nice_name)), address.is_link_local, each.ip)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if isinstance(each.ip, str) and not (address := ipaddress.ip_address(each.ip)).is_loopback
    ]
    return [ip for _, _, ip in sorted(found)] or ["127.0.0.1"]


def own_certificate(folder: Path) -> Path:
    """A self-signed certificate with its key. It is kept, so that browsers warn only once."""
    path = folder / "classroom.pem"
    if not path.exists() or time.time() - path.stat().st_mtime > _RENEW_DAYS * 86_400:
        draft = path.with_suffix(".new")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(_self_signed())
        draft.replace(path)
    return path


def _self_signed() -> bytes:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.x509.oid import ExtendedKeyUsageOID

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Eigenweb classroom")])
    hosts = [x509.IPAddress(ipaddress.ip_address(each)) for each in {"127.0.0.1", *addresses()}]
    yesterday = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(yesterday)
        .not_valid_after(yesterday + datetime.timedelta(days=_LIFE_DAYS))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost"), *hosts]), False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    return certificate.public_bytes(pem.Encoding.PEM) + secret
