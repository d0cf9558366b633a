//! Authentication and authorisation: API keys, editors and their sessions.

pub mod api_keys;
mod audit;
mod credentials;
pub mod editors;
pub mod form_receipts;
mod names;
mod passwords;
mod permissions;
mod secret;
pub mod sessions;
mod throttle;

pub use self::credentials::Credentials;
pub use self::names::normalize_editor_name;
pub use self::passwords::MIN_PASSWORD_LENGTH;
pub use self::permissions::{KeyScope, Role};
pub use self::secret::Secret;
pub use self::throttle::SignInThrottle;
