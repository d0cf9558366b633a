/// The actor that the audit log records for every command.
pub const ACTOR: &str = "command line";
