//! Hashing and verifying passwords with Argon2.

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::base::workers;
use crate::storage::site::Site;

pub const MIN_PASSWORD_LENGTH: usize = 10;
const MAX_PASSWORD_LENGTH: usize = 256;

pub const WRONG_PASSWORD: Error = Error::Unauthorized(msg!("error-wrong-password"));

pub async fn read_password_hash(site: &Site, name: &str) -> Result<Option<String>> {
    let password_hash =
        sqlx::query_scalar!("SELECT password_hash FROM editors WHERE name = $1", name);
    Ok(password_hash.fetch_optional(&site.postgres.admin).await?.flatten())
}

pub async fn verify_password(site: &Site, name: &str, password: &str) -> Result<()> {
    let password_hash = read_password_hash(site, name).await?;
    let is_valid = with_argon2(password, move |argon2, password| match password_hash {
        Some(password_hash) => argon2.verify_password(password, password_hash.as_str()).is_ok(),
        // Hashes anyway, so that the timing does not reveal which names exist.
        None => std::hint::black_box(argon2.hash_password(password)).is_ok_and(|_| false),
    });
    is_valid.await?.then_some(()).ok_or(WRONG_PASSWORD)
}

pub async fn hash_password(password: &str) -> Result<String> {
    if !(MIN_PASSWORD_LENGTH..=MAX_PASSWORD_LENGTH).contains(&password.chars().count()) {
        let message =
            msg!("error-password-length", min = MIN_PASSWORD_LENGTH, max = MAX_PASSWORD_LENGTH);
        return Err(Error::Invalid(message));
    }
    let result = with_argon2(password, |argon2, password| {
        argon2.hash_password(password).map(|hash| hash.to_string())
    });
    result.await?.map_err(|error| Error::Setup(format!("cannot hash a password: {error}")))
}

async fn with_argon2<T: Send + 'static>(
    password: &str,
    operation: impl FnOnce(Argon2<'_>, &[u8]) -> T + Send + 'static,
) -> Result<T> {
    let password: String = password.nfc().collect();
    workers::PASSWORDS.run(move |_| operation(Argon2::default(), password.as_bytes())).await
}
