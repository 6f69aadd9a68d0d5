use clap::{Args, ValueEnum};
use typehop::copy::{Mode, OnMisfit};

#[derive(Args)]
pub struct ModeFlag {
    /// What to do when the target has the table
    #[arg(long, value_enum, default_value = "create")]
    mode: ModeName,
}

#[derive(Args)]
pub struct MisfitFlag {
    /// What to do with a value that would not arrive unchanged
    #[arg(long, value_enum, default_value = "stop", value_name = "POLICY")]
    on_misfit: OnMisfitName,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    /// Stop
    Create,
    /// Add the rows
    Append,
    /// Swap its rows for the source's, and keep the table
    Replace,
    /// Add the rows whose keys it lacks, and update the others
    Upsert,
}

#[derive(Clone, Copy, ValueEnum)]
enum OnMisfitName {
    /// Stop, and leave the table as it was
    Stop,
    /// Create its column as text
    Text,
    /// Write NULL, and count it
    Null,
    /// Set its row aside in a file, and count it
    Reject,
}

impl ModeFlag {
    pub fn mode(&self) -> Mode {
        match self.mode {
            ModeName::Create => Mode::Create,
            ModeName::Append => Mode::Append,
            ModeName::Replace => Mode::Replace,
            ModeName::Upsert => Mode::Upsert,
        }
    }
}

impl MisfitFlag {
    pub fn on_misfit(&self) -> OnMisfit {
        match self.on_misfit {
            OnMisfitName::Stop => OnMisfit::Stop,
            OnMisfitName::Text => OnMisfit::Text,
            OnMisfitName::Null => OnMisfit::Null,
            OnMisfitName::Reject => OnMisfit::Reject,
        }
    }
}
