use super::actor::ACTOR;
use super::output::print_line;
use super::storage::StorageArgs;
use crate::auth::{KeyScope, Secret, api_keys};
use crate::base::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a key and print it. Only its hash is stored, so it cannot be shown again
    Create {
        /// A name that identifies the key
        name: String,
        /// Permissions, comma-separated: count (visits), read, write (items and kinds)
        #[arg(long, value_delimiter = ',', default_value = "count,read,write")]
        scope: Vec<KeyScope>,
    },
    /// List each key's name, creation time and scopes
    List,
    /// Revoke a key
    Revoke {
        /// The key's name
        name: String,
    },
}

pub async fn run(command: Command, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    match command {
        Command::Create { name, scope } => {
            let key = Secret::generate();
            api_keys::create_key(&site, ACTOR, &name, &scope, &key).await?;
            print_line(key.expose())
        }
        Command::List => (api_keys::list_keys(&site).await?.iter()).try_for_each(|key| {
            let created_at = site.calendar.format_rfc3339(key.created_at);
            print_line(format!("{}\t{created_at}\t{}", key.name, KeyScope::join_names(&key.scopes)))
        }),
        Command::Revoke { name } => api_keys::revoke_key(&site, ACTOR, &name).await,
    }
}
