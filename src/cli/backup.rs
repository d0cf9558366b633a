use std::path::PathBuf;

use super::actor::ACTOR;
use super::output::print_line;
use super::storage::{EMPTY_SITE_MESSAGE, StorageArgs};
use crate::backup::{self, RestoredAccess};
use crate::base::error::{Error, Result};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write, which must not exist yet
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file written by `hotboard backup`
    file: PathBuf,

    /// Overwrite the site's existing data
    #[arg(long)]
    replace: bool,
}

pub async fn run_backup(BackupArgs { file }: BackupArgs, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    if !site.is_in_use().await? {
        return Err(Error::Conflict(EMPTY_SITE_MESSAGE.into()));
    }
    backup::write_backup(&site, &file).await
}

pub async fn run_restore(
    RestoreArgs { file, replace }: RestoreArgs,
    storage: &StorageArgs,
) -> Result<()> {
    let site = storage.open().await?;
    if !replace && site.is_in_use().await? {
        return Err(Error::Conflict(
            "this site is not empty: pass --replace to overwrite its data".into(),
        ));
    }
    print_line(match backup::restore_backup(&site, ACTOR, &file).await? {
        RestoredAccess::Unchanged => "Restored. The current keys and editors were kept.",
        RestoredAccess::FromBackup => {
            "Restored, with the backup's keys and editors: check `hotboard key list` and \
             `hotboard editor list`. Any webhooks are paused until `hotboard webhook resume`. \
             Restart any server that is running."
        }
    })
}
