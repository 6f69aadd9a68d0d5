//! One connection, and what its errors and warnings mean.

use std::io::{self, ErrorKind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use mysql::prelude::Queryable;
use mysql::{Conn, DriverError, OptsBuilder, Row, Statement, Value, from_value_opt};
use typehop_connector::{Canceller, Endpoint, Role, Security, Vigil};
use typehop_findings::{self as errors, Code, Error, Finding, Result};

use crate::settings::{self, ConnectOptions};
use crate::tls::{self, Tls};
use crate::tunnel::TlsRelay;

const LONGEST_CANCEL: Duration = Duration::from_secs(5);
const CHECK_TLS: &str = "check ssl-mode, and that ssl-ca signed a certificate for this host name";

// https://dev.mysql.com/doc/mysql-errors/8.4/en/server-error-reference.html
const ACCESS_DENIED: [u16; 4] = [1044, 1045, 1130, 1698];
const NO_SUCH_DATABASE: u16 = 1049;
const NO_SUCH_TABLE: u16 = 1146;
const TLS_REQUIRED: u16 = 3159;
const NOT_PERMITTED: [u16; 3] = [1142, 1143, 1227];
const SERVER_GONE: [u16; 2] = [1053, 1927];
/// A full disk, a lock time-out, a deadlock, a cancel or a time limit.
const GIVEN_UP: [u16; 7] = [1021, 1114, 1205, 1213, 1317, 1969, 3024];
const NOT_ALL_ROLLED_BACK: u16 = 1196;

/// NULL refused, a key or a value cut, out of range, not convertible, or not of the character set.
pub fn changes_a_value(code: u16) -> bool {
    matches!(code, 1048 | 1071 | 1263..=1265 | 1292 | 1300 | 1364 | 1366 | 1367 | 1406 | 1906 | 1977)
}

/// All but those about the statement itself: deprecated syntax, or unsafe for the binary log.
pub fn is_about_rows(code: u16) -> bool {
    !matches!(code, 1287 | 1592 | 1681)
}

pub struct Session {
    pub connection: Conn,
    pub faults: Faults,
    pub vigil: Vigil,
}

/// Explains the driver's errors, and remembers whether the connection outlived them.
pub struct Faults {
    pub endpoint: Endpoint,
    broken: Option<Error>,
    /// The options that worked, and the connection's number, for a second one that cancels its statement.
    options: OptsBuilder,
    id: u32,
    /// The options may name a file of its own.
    _tls: Tls,
    relay: Option<TlsRelay>,
}

impl Session {
    pub fn connect(endpoint: &Endpoint) -> Result<Self> {
        let ConnectOptions { driver, tls, relay } = settings::read(endpoint)?;
        let tls_is_optional = tls.is_optional;
        let attempt = |options: OptsBuilder| Conn::new(options.clone()).map(|connection| (connection, options));
        let connect = move || match attempt(driver.clone()) {
            Err(mysql::Error::DriverError(DriverError::TlsNotSupported)) if tls_is_optional => {
                attempt(driver.ssl_opts(None))
            }
            outcome => outcome,
        };
        // The driver bounds only the opening of the socket, and not the wait for the server's greeting.
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || _ = sender.send(connect()));
        let limit = endpoint.timeouts.connect.unwrap_or(Duration::MAX);
        match receiver.recv_timeout(limit) {
            Ok(Ok((connection, options))) => {
                let id = connection.connection_id();
                let vigil = keep_vigil(endpoint, options.clone(), id);
                Ok(Self {
                    vigil,
                    connection,
                    faults: Faults { endpoint: endpoint.clone(), broken: None, options, id, _tls: tls, relay },
                })
            }
            Ok(Err(mysql::Error::DriverError(DriverError::ConnectTimeout))) | Err(_) => {
                Err(endpoint.connect_timed_out(limit))
            }
            Ok(Err(error)) => Err(match relay.and_then(|relay| relay.failure()) {
                Some(cause) => Error::failed(format!("cannot connect to {}: {cause}", endpoint.label)).hint(CHECK_TLS),
                None => cannot_connect(endpoint, &error),
            }),
        }
    }

    fn run<T>(&mut self, work: impl FnOnce(&mut Conn) -> mysql::Result<T>) -> Result<T> {
        self.faults.broken.clone().map_or(Ok(()), Err)?;
        let _waiting = self.vigil.wait();
        work(&mut self.connection).map_err(|error| self.faults.explain(&error))
    }

    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.run(|connection| {
            // Dropping the results unread would hide the error of a later statement.
            let mut results = connection.query_iter(sql)?;
            while let Some(mut rows) = results.iter() {
                rows.try_for_each(|row| row.map(drop))?;
            }
            Ok(())
        })
    }

    pub fn execute_with(&mut self, sql: &str, parameters: Vec<Value>) -> Result<()> {
        self.run(|connection| connection.exec_drop(sql, parameters))
    }

    pub fn prepare(&mut self, sql: &str) -> Result<Statement> {
        self.run(|connection| connection.prep(sql))
    }

    /// The driver would keep the statement, and give the same columns after its table has changed.
    pub fn columns(&mut self, sql: &str) -> Result<Vec<mysql::Column>> {
        let statement = self.prepare(sql)?;
        let columns = statement.columns().to_vec();
        self.run(|connection| connection.close(statement)).map(|()| columns)
    }

    /// A query's columns in their own character sets, where a result has them in the session's.
    pub fn stored_columns(&mut self, sql: &str) -> Result<Vec<mysql::Column>> {
        self.execute("SET character_set_results = NULL")?;
        // The driver keeps statements by their text.
        let statement = self.prepare(&format!("/* as stored */ {sql}"));
        self.execute("SET character_set_results = utf8mb4")?;
        Ok(statement?.columns().to_vec())
    }

    pub fn text_rows(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let text =
            |value| from_value_opt::<Vec<u8>>(value).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        self.run(|connection| connection.query_map(sql, |row: Row| row.unwrap().into_iter().map(text).collect()))
    }

    /// Makes an error of the last statement's first warning that `matters`.
    pub fn refuse_warnings(&mut self, matters: fn(u16) -> bool) -> Result<()> {
        match self.warnings()?.into_iter().find(|(code, _)| matters(*code)) {
            Some((_, message)) => {
                Err(Error::from(Finding::new(Code::RowsRefused, format!("the server would change a value: {message}")))
                    .hint("give the column a type that holds it"))
            }
            None => Ok(()),
        }
    }

    pub fn warnings(&mut self) -> Result<Vec<(u16, String)>> {
        if self.connection.warnings() == 0 {
            return Ok(Vec::new());
        }
        let warning = |row: Vec<Option<String>>| Some((row.get(1)?.as_ref()?.parse().ok()?, row.get(2)?.clone()?));
        Ok(self.text_rows("SHOW WARNINGS")?.into_iter().filter_map(warning).collect())
    }

    pub fn rollback(&mut self) -> Result<()> {
        if let Err(error) = self.execute("ROLLBACK") {
            // The server rolls back when it notices.
            return if self.faults.broken.is_some() { Ok(()) } else { Err(error) };
        }
        if self.warnings()?.iter().any(|(code, _)| *code == NOT_ALL_ROLLED_BACK) {
            let message = "a trigger wrote to a table that has no transactions, and what it wrote stays";
            self.faults.endpoint.findings.add(Finding::new(Code::OtherTableChanged, message));
        }
        Ok(())
    }
}

/// Without the PROCESS privilege, a user sees the state of their own sessions but not InnoDB's locks.
fn keep_vigil(endpoint: &Endpoint, options: OptsBuilder, id: u32) -> Vigil {
    let limit = Some(LONGEST_CANCEL);
    let options = options.tcp_connect_timeout(limit).read_timeout(limit).write_timeout(limit);
    let causes = [
        format!(
            "SELECT concat('a lock that another session holds (', state, ')') FROM information_schema.processlist
             WHERE id = {id} AND state LIKE '%lock%'"
        ),
        format!(
            "SELECT 'a lock on a row that another transaction holds' FROM information_schema.innodb_trx
             WHERE trx_mysql_thread_id = {id} AND trx_state = 'LOCK WAIT'"
        ),
    ];
    Vigil::start(&endpoint.label, move || {
        let mut other = Conn::new(options.clone()).ok()?;
        causes.iter().find_map(|query| other.query_first(query).ok()?)
    })
}

impl Faults {
    pub fn security(&self) -> Security {
        if self.relay.is_some() { Security::NameChecked } else { tls::security(&self.options.clone().into()) }
    }

    pub fn canceller(&self) -> Canceller {
        let id = self.id;
        let limit = Some(LONGEST_CANCEL);
        let options = self.options.clone().tcp_connect_timeout(limit).read_timeout(limit).write_timeout(limit);
        // Closing the connection ends the statement too, only later.
        Box::new(move || {
            _ = Conn::new(options.clone()).and_then(|mut other| other.query_drop(format!("KILL QUERY {id}")))
        })
    }

    pub fn explain(&mut self, error: &mysql::Error) -> Error {
        let endpoint = &self.endpoint;
        let cause = cause(error);
        let broken = match error {
            mysql::Error::MySqlError(refusal) if SERVER_GONE.contains(&refusal.code) => {
                endpoint.connection_lost(&cause)
            }
            mysql::Error::MySqlError(refusal) => {
                let about_data = matches!(refusal.state.get(..2), Some("22" | "23")) || changes_a_value(refusal.code);
                return if about_data && endpoint.role == Role::Target {
                    Error::from(Finding::new(Code::RowsRefused, cause))
                        .hint("correct the rows, or the target's type or constraint")
                } else if NOT_PERMITTED.contains(&refusal.code) {
                    Error::failed(cause)
                        .of_kind(errors::ErrorKind::Denied)
                        .hint("ask for the privilege, or connect as another user")
                } else if refusal.code == NO_SUCH_TABLE {
                    Error::failed(cause).of_kind(errors::ErrorKind::UnknownName)
                } else if GIVEN_UP.contains(&refusal.code) {
                    Error::failed(cause).of_kind(errors::ErrorKind::Aborted)
                } else {
                    Error::failed(cause)
                }
                .caused_by(refusal.clone());
            }
            _ if is_timeout(error) => {
                // A statement that waits for a lock must not run once it gets it.
                self.canceller()();
                endpoint.socket_timed_out()
            }
            mysql::Error::IoError(_) | mysql::Error::CodecError(_) => endpoint.connection_lost(&cause),
            _ => return Error::failed(cause),
        };
        self.broken.insert(broken).clone()
    }
}

fn io_error(error: &mysql::Error) -> Option<&io::Error> {
    match error {
        mysql::Error::IoError(error) => Some(error),
        mysql::Error::CodecError(error) => std::error::Error::source(error)?.downcast_ref(),
        _ => None,
    }
}

fn is_about_tls(error: &mysql::Error) -> bool {
    matches!(error, mysql::Error::TlsError(_) | mysql::Error::DriverError(DriverError::TlsNotSupported))
        || io_error(error).and_then(io::Error::get_ref).is_some_and(|cause| cause.is::<rustls::Error>())
}

fn is_timeout(error: &mysql::Error) -> bool {
    io_error(error).is_some_and(|error| matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock))
}

/// The driver's own messages are wrapped in the names of its types.
fn cause(error: &mysql::Error) -> String {
    match error {
        mysql::Error::MySqlError(refusal) => refusal.message.replace('\n', " "),
        mysql::Error::DriverError(DriverError::CouldNotConnect(Some((_, reason, _)))) => reason.clone(),
        mysql::Error::DriverError(DriverError::TlsNotSupported) => "the server does not support TLS".into(),
        mysql::Error::DriverError(error) => error.to_string(),
        mysql::Error::TlsError(error) => error.to_string(),
        _ => io_error(error).map_or_else(|| error.to_string(), ToString::to_string),
    }
}

fn cannot_connect(endpoint: &Endpoint, error: &mysql::Error) -> Error {
    let cause = cause(error);
    let hint = match error {
        _ if is_timeout(error) => return endpoint.socket_timed_out(),
        mysql::Error::MySqlError(refusal) => match refusal.code {
            code if ACCESS_DENIED.contains(&code) => "check the user, and the password in the URL or MYSQL_PWD",
            NO_SUCH_DATABASE => "check the database's name, or create it",
            TLS_REQUIRED => "give ssl-mode=REQUIRED",
            _ => "see the server's log",
        },
        _ if is_about_tls(error) => CHECK_TLS,
        _ => "check the host and the port, and that the server is running",
    };
    Error::failed(format!("cannot connect to {}: {cause}", endpoint.label)).hint(hint)
}
