//! SQLite's errors, each with its next step.

use rusqlite::ErrorCode;
use typehop_connector::{Endpoint, Role};
use typehop_findings::{Code, Error, ErrorKind, Finding};

pub fn fault(endpoint: &Endpoint, error: rusqlite::Error) -> Error {
    let cause = match &error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    let message = format!("{}: {cause}", endpoint.label);
    match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch | ErrorCode::TooBig) => {
            Error::from(Finding::new(Code::RowsRefused, message)).hint("correct the rows, or the target's constraint")
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            Error::failed(message).hint("close the program that is using it, or raise HOP_DATABASE_CONNECTION_TIMEOUT")
        }
        Some(ErrorCode::NotADatabase) => Error::failed(message).hint("check that it is an unencrypted SQLite file"),
        Some(ErrorCode::DatabaseCorrupt) => Error::failed(message).hint("try `.recover` in the sqlite3 shell"),
        Some(ErrorCode::ReadOnly) if endpoint.role != Role::Target => Error::failed(message)
            .hint("a source is never changed; if a write to it was cut short, open it once with sqlite3 to undo that"),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
            Error::failed(message).hint("check that its folder exists, and the permissions of both")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            Error::failed(message).of_kind(ErrorKind::Aborted).hint("check that its disk has room")
        }
        _ => Error::failed(message),
    }
    .caused_by(error)
}
