use super::actor::ACTOR;
use super::output::print_line;
use super::storage::StorageArgs;
use crate::auth::{Role, Secret, editors};
use crate::base::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an editor, and print a one-time link for setting their password
    Add {
        /// The editor's sign-in name
        name: String,
        /// An owner manages people, keys, kinds and settings; an editor changes items; a viewer reads
        #[arg(long, default_value = "owner")]
        role: Role,
    },
    /// Change an editor's role
    Role {
        /// The editor's sign-in name
        name: String,
        /// owner, editor or viewer
        role: Role,
    },
    /// List the editors
    List,
    /// Remove an editor and end their sessions
    Remove(Name),
    /// Clear an editor's password, end their sessions, and print a link for setting a new password
    ResetPassword(Name),
}

#[derive(clap::Args)]
pub struct Name {
    /// The editor's sign-in name
    name: String,
}

pub async fn run(command: Command, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    match command {
        Command::Add { name, role } => {
            print_line(editors::add_editor(&site, ACTOR, &name, role, &Secret::generate()).await?)
        }
        Command::Role { name, role } => editors::set_role(&site, ACTOR, &name, role).await,
        Command::List => editors::list_editors(&site).await?.iter().try_for_each(|editor| {
            let state = if editor.has_password { "active" } else { "invited" };
            print_line(format!("{}\t{state}\t{}", editor.name, editor.role))
        }),
        Command::Remove(Name { name }) => editors::remove_editor(&site, ACTOR, &name).await,
        Command::ResetPassword(Name { name }) => {
            print_line(editors::reset_password(&site, ACTOR, &name, &Secret::generate()).await?)
        }
    }
}
