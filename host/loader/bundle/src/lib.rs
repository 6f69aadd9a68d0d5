//! The bundled plugins, linked in. They enter through the same root module as a library does.

use typehop_loader::LinkedPlugin;

macro_rules! linked {
    ($($folder:literal => $library:ident,)*) => {
        pub static PLUGINS: &[LinkedPlugin] = &[$(LinkedPlugin {
            manifest: include_str!(concat!("../../../../plugins/", $folder, "/plugin.toml")),
            header: &$library::TYPEHOP_PLUGIN,
        }),*];
    };
}

linked! {
    "classic" => typehop_classic,
    "dws" => typehop_dws,
    "embedded" => typehop_embedded,
    "files" => typehop_files,
    "generic" => typehop_generic,
    "geometry" => typehop_geometry,
    "hadoop" => typehop_hadoop,
    "ibm" => typehop_ibm,
    "inet" => typehop_inet,
    "json" => typehop_json,
    "mysql" => typehop_mysql,
    "oracle" => typehop_oracle,
    "postgresql" => typehop_postgresql,
    "redshift" => typehop_redshift,
    "sqlite" => typehop_sqlite,
    "sqlserver" => typehop_sqlserver,
    "uuid" => typehop_uuid,
    "vector" => typehop_vector,
    "warehouses" => typehop_warehouses,
}
