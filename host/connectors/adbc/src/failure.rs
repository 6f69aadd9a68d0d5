//! Turns a driver's error into one line and the next step.

use adbc_core::error::{Error as DriverError, Status};
use typehop_connector::Endpoint;
use typehop_driven_connector::{kind_of_state, one_line};
use typehop_findings::{Code, Error, ErrorKind, Finding};

pub fn of_login(error: &DriverError, endpoint: &Endpoint) -> Error {
    let failed = Error::failed(one_line(&endpoint.scrub(&error.message)));
    if error.status == Status::Unauthenticated || failed.message.to_lowercase().contains("password") {
        return failed.hint("check the user name and the password");
    }
    failed.hint("check the address, and that the database is running and not locked by another program")
}

pub fn of_statement(error: &DriverError, endpoint: &Endpoint) -> Error {
    let state = String::from_iter(error.sqlstate.iter().map(|&letter| char::from(letter as u8)));
    let failed = Error::failed(one_line(&endpoint.scrub_after_login(&error.message)));
    match (kind_of_state(&state), error.status) {
        (Some(ErrorKind::ConnectionLost), _) => {
            failed.of_kind(ErrorKind::ConnectionLost).hint(endpoint.hint_for_lost_connection())
        }
        (Some(kind), _) => failed.of_kind(kind),
        (_, Status::Cancelled | Status::Timeout) => failed.of_kind(ErrorKind::Aborted),
        (_, Status::Integrity) => refused(failed),
        _ if state.starts_with("22") || state.starts_with("23") => refused(failed),
        _ => failed.hint("-v shows the statement"),
    }
}

/// Where only rows were sent, a driver that gives no state is taken to speak of them.
pub fn of_insert(error: &DriverError, endpoint: &Endpoint) -> Error {
    let failed = of_statement(error, endpoint);
    let is_stateless = error.sqlstate.iter().all(|&letter| letter == 0 || letter as u8 == b'0');
    if is_stateless && error.status != Status::IO && !failed.is_transient() { refused(failed) } else { failed }
}

fn refused(error: Error) -> Error {
    Finding::new(Code::RowsRefused, error.message).into()
}
