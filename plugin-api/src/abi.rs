//! The boundary between host and plugin.
//!
//! The layout check compares the names of this crate, of these types, of their fields and of the
//! function pointers' parameters: none may change. `Root` may gain fields at its end. Everything
//! richer than a buffer crosses as JSON, where either side can pass over what it does not know.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use abi_stable::library::{CheckTypeLayout, RootModule};
pub use abi_stable::library::{LibHeader, RootModuleResult};
use abi_stable::prefix_type::{PrefixRefTrait, PrefixTypeTrait};
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{ROk, RResult, RSlice, RStr, RString, RVec};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings};

use crate::Plugin;
use crate::hook::{Hook, Target};

/// The exported symbol is this and the crate's name, so that several plugins can be linked into one binary.
pub const SYMBOL_PREFIX: &str = "TYPEHOP_PLUGIN_";

/// JSON, or why the call failed.
pub type Reply = RResult<RString, RString>;

#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = RootRef)), missing_field(option))]
pub struct Root {
    /// The whole [`Plugin`].
    pub declare: extern "C" fn() -> Reply,
    pub ask: extern "C" fn(hook: u32, subject: RStr<'_>, context: RStr<'_>) -> Reply,
    /// Converts a column's values, given end to end in `bytes`, with where each one ends.
    #[sabi(last_prefix_field)]
    pub convert: extern "C" fn(hook: u32, bytes: RSlice<'_, u8>, ends: RSlice<'_, u64>) -> RResult<Converted, RString>,
}

#[repr(C)]
#[derive(StableAbi, Default)]
pub struct Converted {
    pub bytes: RVec<u8>,
    pub ends: RVec<u64>,
    /// The indexes of values that were refused. Their place in `bytes` holds the reason.
    pub refused: RVec<u64>,
}

impl RootModule for RootRef {
    declare_root_module_statics! {RootRef}
    const BASE_NAME: &'static str = "typehop_plugin";
    const NAME: &'static str = "typehop_plugin";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}

/// Exports a function that returns the [`Plugin`]. Use it once, at the crate's root.
///
/// The manifest's `library` must be the crate's name. A panic in the function, or in any closure that it declares,
/// becomes an error that names the plugin.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:path) => {
        #[doc(hidden)]
        #[unsafe(export_name = concat!("TYPEHOP_PLUGIN_", env!("CARGO_CRATE_NAME")))]
        pub static TYPEHOP_PLUGIN: $crate::abi::LibHeader = {
            struct Exported;
            impl $crate::abi::Export for Exported {
                const PLUGIN: fn() -> $crate::Plugin = $plugin;
            }
            $crate::abi::header::<Exported>()
        };
    };
}

pub trait Export {
    const PLUGIN: fn() -> Plugin;
}

pub const fn header<E: Export>() -> LibHeader {
    // SAFETY: `root` returns a `RootRef`, which is the type named here.
    unsafe { LibHeader::from_constructor::<RootRef>(root::<E>, CheckTypeLayout::Yes) }
}

extern "C" fn root<E: Export>() -> RootModuleResult {
    let root = Root { declare: declare::<E>, ask, convert }.leak_into_prefix();
    // SAFETY: the loader casts the erased reference back to the type that the header names.
    ROk(unsafe { root.to_prefix_ref().cast() })
}

extern "C" fn declare<E: Export>() -> Reply {
    declaration(E::PLUGIN)
}

/// Not generic, so that each plugin does not compile the serialiser again.
fn declaration(plugin: fn() -> Plugin) -> Reply {
    guarded(|| serde_json::to_string(&plugin()).map(RString::from).map_err(|error| error.to_string()))
}

extern "C" fn ask(hook: u32, subject: RStr<'_>, context: RStr<'_>) -> Reply {
    guarded(|| match Hook::numbered(hook).target().and_then(Target::into_question) {
        Some(question) => question(subject.as_str(), context.as_str())
            .map(RString::from)
            .map_err(|error| format!("could not read the host's question: {error}")),
        _ => Err(format!("has no closure {hook}")),
    })
}

extern "C" fn convert(hook: u32, bytes: RSlice<'_, u8>, ends: RSlice<'_, u64>) -> RResult<Converted, RString> {
    guarded(|| {
        let Some(convert) = Hook::numbered(hook).target().and_then(Target::into_converter) else {
            return Err(format!("has no converter {hook}"));
        };
        let (mut converted, mut start) = (Converted::default(), 0);
        for (index, &end) in (0..).zip(ends.as_slice()) {
            let value = convert(&bytes[start..end as usize]).unwrap_or_else(|reason| {
                converted.refused.push(index);
                reason.into_bytes()
            });
            converted.bytes.extend_from_copy_slice(&value);
            converted.ends.push(converted.bytes.len() as u64);
            start = end as usize;
        }
        Ok(converted)
    })
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A panic that crossed the boundary would abort the host, so it is caught on this side, and not printed.
fn guarded<T>(call: impl FnOnce() -> Result<T, String>) -> RResult<T, RString> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match GUARDED.get() {
            true => LAST_PANIC.set(Some(panic.to_string().replace('\n', " "))),
            false => print(panic),
        }));
    });
    GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err(LAST_PANIC.take().unwrap_or("panicked".into()))).map_err(RString::from).into()
}
