use sha2::{Digest, Sha256};

/// An API key, a session token or an invitation token. Only its hash is stored.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Self {
        Self(format!("hb_{}", hex::encode(rand::random::<[u8; 24]>())))
    }

    /// Derives another secret deterministically from this one and `seed`.
    pub fn derive(&self, seed: &str) -> Self {
        Self(format!("hb_{}", hex::encode(&Sha256::digest(format!("{seed} {}", self.0))[..24])))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub(super) fn hash(&self) -> Vec<u8> {
        Sha256::digest(&self.0).to_vec()
    }

    /// The CSRF token for the forms of this session.
    pub fn form_token(&self) -> String {
        hex::encode(&Sha256::digest(format!("form {}", self.0))[..16])
    }

    /// Compares hashes, so that the timing reveals nothing about the token.
    pub fn verify_form_token(&self, token: &str) -> bool {
        Sha256::digest(self.form_token()) == Sha256::digest(token)
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}
