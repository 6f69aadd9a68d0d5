//! `typehop driver`, against repositories that are folders or loopback servers of these tests.

mod by_hand;
mod container;
mod faults;
mod install;
mod licenses;
mod limits;
mod lock;
mod network;
mod operator;
mod registry;
mod repository;
mod resolution;
mod settings;
mod sync;
mod upgrade;
