//! The certificates for `amqps://`, and plain words for what is commonly wrong with them.

use std::fmt::Display;

use lapin::tcp::{RustlsConnector, RustlsConnectorConfig};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};

use crate::BrokerError;

/// What `amqps://` uses, all in PEM.
#[derive(Clone, Default)]
pub struct Tls {
    /// The authorities to trust instead of the system's.
    pub authorities: Option<String>,
    /// The client's certificate and its key.
    pub identity: Option<(String, String)>,
}

impl Tls {
    /// lapin's own would insist on the system's authorities, which a small image does not have.
    pub(crate) fn connector(&self) -> Result<RustlsConnector, BrokerError> {
        let failed = |error| BrokerError::Tls(explain("the certificate of --tls-cert", &error));
        let config = match &self.authorities {
            Some(pem) => RustlsConnectorConfig::default()
                .with_parsable_certificates(certificates(pem, "--tls-ca")?),
            None => RustlsConnectorConfig::new_with_native_certs().map_err(failed)?,
        };
        let Some((chain, key)) = &self.identity else {
            return config.connector_with_no_client_auth().map_err(failed);
        };
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
            .map_err(|_| BrokerError::Pem { option: "--tls-key", expected: "unencrypted key" })?;
        config.connector_with_single_cert(certificates(chain, "--tls-cert")?, key).map_err(failed)
    }
}

fn certificates(
    pem: &str,
    option: &'static str,
) -> Result<Vec<CertificateDer<'static>>, BrokerError> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or(BrokerError::Pem { option, expected: "certificate" })
}

/// By a word of the error's text, since rustls passes most of these on without a type of their own.
const CAUSES: [(&str, &str); 8] = [
    (
        "UnsupportedCertVersion",
        "{} is of X.509 version 1, and only version 3 is accepted: issue it again with an \
         extension, such as subjectAltName=DNS:HOST",
    ),
    (
        "CaUsedAsEndEntity",
        "{} is self-signed and marked as an authority: make it again with `openssl req -x509 \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:HOST`, and give it to \
         --tls-ca",
    ),
    (
        "UnknownIssuer",
        "{} is self-signed or from an unknown authority: give it, or its authority's certificate, \
         to --tls-ca",
    ),
    (
        "BadSignature",
        "{} was not signed by the authority of that name: --tls-ca may be out of date",
    ),
    ("not valid for name", "the URL's host is not among the subjectAltName entries of {}"),
    ("KeyMismatch", "{} does not belong to the key of --tls-key"),
    ("CertificateRequired", "the broker asks for a certificate: use --tls-cert and --tls-key"),
    ("UnknownCA", "the broker does not know the authority of the certificate of --tls-cert"),
];

/// The text of an error, after its cause and remedy if it is a known fault of `certificate`.
pub(crate) fn explain(certificate: &str, error: &impl Display) -> String {
    let text = error.to_string();
    match CAUSES.iter().find(|(word, _)| text.contains(word)) {
        Some((_, cause)) => format!("{} ({text})", cause.replace("{}", certificate)),
        None => text,
    }
}
