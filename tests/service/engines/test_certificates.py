import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from evalhub.engines import services
from evalhub.outbound import http
from tests.servers import http_server, in_capitals
from tests.service.engines.support import spanish, translate


@pytest.fixture
def certificate(write):
    """Self-signed for loopback, in one file with its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Test")
    now, day = datetime.now(UTC), timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signed = draft.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return write("server.pem", signed.public_bytes(pem) + secret)


@pytest.fixture
def engine(project, configure, certificate, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(http, "_tls", http._tls.__wrapped__)  # without its cache
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with http_server(in_capitals, tls) as server:
        configure(f'private_addresses = ["{server.place}"]')
        yield services.set_engine(project, "mt", kind="openai", url=server.url, model="m")


def test_an_untrusted_certificate_is_named_and_not_tried_again(project, engine):
    reason = translate(engine, spanish(project)).reason
    assert reason.startswith("The certificate of 127.0.0.1 is not trusted: self")
    assert "tried" not in reason


def test_an_authority_in_the_systems_store_is_trusted(project, engine, certificate, monkeypatch):
    def load_the_systems_store(context):
        context.load_verify_locations(certificate)

    monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", load_the_systems_store)
    assert translate(engine, spanish(project)).state == "done"


def test_an_authority_that_the_operator_names_is_trusted(project, engine, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert translate(engine, spanish(project)).state == "done"
