//! Writing, checking, shipping and reloading plugins.

mod abi;
mod against;
mod check;
mod declarations;
mod faults;
mod formats;
mod install;
mod lock;
mod manifest;
mod origins;
mod outside;
mod overrides;
mod placeholders;
mod running_code;
mod script_keys;
mod signatures;
mod site;
mod support;
mod watch;
