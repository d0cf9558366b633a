//! The `hotboard` command. `command` lists the subcommands, each of which has a module.

mod actor;
mod audit;
mod backup;
mod command;
mod editor;
mod env_file;
mod export;
mod import;
mod import_views;
mod key;
mod kind;
mod output;
mod screening;
mod serve;
mod spinner;
mod startup;
mod storage;
mod time_zone;
mod webhook;

pub use self::command::run;
