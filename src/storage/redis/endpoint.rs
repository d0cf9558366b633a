//! The address of Redis, and the certificates with which to verify it.

use std::fmt;
use std::path::Path;

use redis::{
    Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisResult, TlsCertificates,
};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::base::error::{Error, Result};

#[derive(Clone)]
pub struct RedisEndpoint {
    pub info: ConnectionInfo,
    /// Replaces the system's root certificates.
    pub certificates: Option<TlsCertificates>,
}

impl RedisEndpoint {
    pub fn parse(url: &str, ca_file: Option<&Path>) -> Result<Self> {
        let info = url.into_connection_info().map_err(|error| {
            Error::Setup(format!("the Redis URL is not valid, write redis://host:port: {error}"))
        })?;
        if ca_file.is_some()
            && !matches!(info.addr(), ConnectionAddr::TcpTls { insecure: false, .. })
        {
            return Err(Error::Setup(
                "--redis-ca-file needs a Redis URL that starts with rediss:// and has no #insecure"
                    .into(),
            ));
        }
        Ok(Self { info, certificates: ca_file.map(read_certificates).transpose()? })
    }

    pub fn build_client(&self) -> RedisResult<Client> {
        match self.certificates.clone() {
            Some(certificates) => Client::build_with_tls(self.info.clone(), certificates),
            None => Client::open(self.info.clone()),
        }
    }
}

/// The host and port, or the socket's path, and never the password.
impl fmt::Display for RedisEndpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.addr().fmt(formatter)
    }
}

fn read_certificates(path: &Path) -> Result<TlsCertificates> {
    let build_error = |cause: &dyn fmt::Display| {
        Error::Setup(format!(
            "cannot read a PEM certificate from {} (--redis-ca-file): {cause}",
            path.display()
        ))
    };
    let pem = std::fs::read(path).map_err(|error| build_error(&error))?;
    CertificateDer::from_pem_slice(&pem).map_err(|error| build_error(&error))?;
    Ok(TlsCertificates { client_tls: None, root_cert: Some(pem) })
}
