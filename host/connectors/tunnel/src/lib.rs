//! Reaches a server through OpenSSH's client, so that the user's configuration, keys and agent apply.
//!
//! One `ssh` logs in to each server of a route, and stays as a master. A port of ours on loopback then hands each
//! connection to the last of them.

mod address;
mod complaints;
mod config;
mod forward;
mod group;
mod route;
mod session;
mod tunnel;

pub use address::HostAndPort;
pub use route::{Route, SshServer};
pub use tunnel::{Tunnel, Tunnels};
