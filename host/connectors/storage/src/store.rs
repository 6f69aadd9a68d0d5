//! Object stores, behind calls that wait.

use std::fmt::{self, Display};
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::path::Path as Key;
use object_store::{ClientOptions, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use typehop_environment::{Environment, Interrupt};
use typehop_findings::{Error, ErrorKind, OrFail, Result};

use crate::blob::Blob;
use crate::network::{LONGEST_SILENCE, Network};

pub const SCHEMES: [&str; 5] = ["s3://", "gs://", "az://", "https://", "http://"];

pub fn is_remote(location: &str) -> bool {
    SCHEMES.iter().any(|scheme| location.starts_with(scheme))
}

/// One bucket.
#[derive(Clone)]
pub struct Store {
    pub(crate) client: Arc<dyn ObjectStore>,
    network: Network,
    /// What goes before a key in a message.
    root: String,
}

impl Store {
    /// With the key that the location names in it. Nothing is contacted.
    pub fn of(location: &str, environment: &Environment, interrupt: &Arc<Interrupt>) -> Result<(Self, String)> {
        let network = Network::new(interrupt)?;
        let (scheme, rest) = location.split_once("://").unwrap_or_default();
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        if bucket.is_empty() || bucket.contains(['@', ':']) {
            return Err(Error::usage(format!("write it as {scheme}://BUCKET/KEY, with no login in it"))
                .hint("keys and an endpoint go in the store's own variables, such as AWS_ACCESS_KEY_ID"));
        }
        let client = client_of(scheme, bucket, environment)
            .map_err(|cause| Error::usage(format!("{scheme}://{bucket}: {cause}")).hint(LOGIN))?;
        let root = format!("{scheme}://{bucket}");
        Ok((Self { client, network, root }, key.into()))
    }

    pub fn address_of(&self, key: &str) -> String {
        format!("{}/{key}", self.root)
    }

    /// `None` if there is no such object.
    pub fn find(&self, key: &str) -> Result<Option<Blob>> {
        let path = self.path_of(key)?;
        let found = async {
            match self.client.head(&path).await {
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                found => found.map(Some),
            }
        };
        Ok(self.wait(key, found)?.map(|listed| self.blob(listed)))
    }

    /// Each object under a prefix, with its key.
    pub fn list(&self, prefix: &str) -> Result<Vec<(String, Blob)>> {
        let listed: Vec<ObjectMeta> =
            self.wait(prefix, self.client.list(Some(&self.path_of(prefix)?)).try_collect())?;
        Ok(listed.into_iter().map(|listed| (listed.location.to_string(), self.blob(listed))).collect())
    }

    fn blob(&self, listed: ObjectMeta) -> Blob {
        Blob::remote(Object { store: self.clone(), listed })
    }

    pub(crate) fn path_of(&self, key: &str) -> Result<Key> {
        Key::parse(key).map_err(|cause| Error::usage(format!("{}: {cause}", self.address_of(key))))
    }

    /// Gives up at an interrupt.
    pub(crate) fn wait<T>(&self, key: &str, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.network.wait(work)?.map_err(|cause| self.failure(key, cause))
    }

    pub(crate) fn finish<T>(&self, key: &str, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.network.finish(work).map_err(|cause| self.failure(key, cause))
    }

    fn failure(&self, key: &str, cause: object_store::Error) -> Error {
        use object_store::Error::*;
        let failed = Error::failed(format!("{}: {}", self.address_of(key), cause.to_string().replace('\n', " ")));
        match cause {
            Precondition { .. } => failed.of_kind(ErrorKind::Aborted).hint("it changed meanwhile; try again"),
            NotFound { .. } => failed.hint("check the address"),
            _ => failed.hint(LOGIN),
        }
    }
}

const LOGIN: &str =
    "check the store's variables, such as AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL";

fn client_of(scheme: &str, bucket: &str, environment: &Environment) -> object_store::Result<Arc<dyn ObjectStore>> {
    // Whoever names such an endpoint means it.
    let is_plain = |(name, value): (&str, &str)| name.contains("ENDPOINT") && value.starts_with("http://");
    let options = ClientOptions::new().with_timeout_disabled().with_read_timeout(LONGEST_SILENCE);
    let options = options.with_allow_http(environment.variables().any(is_plain));
    let retries = RetryConfig { max_retries: 4, ..RetryConfig::default() };
    macro_rules! configured {
        ($builder:expr, $prefix:literal) => {{
            let own = environment.variables().filter(|(name, _)| name.starts_with($prefix));
            let known = own.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)));
            let builder = $builder.with_client_options(options).with_retry(retries);
            Arc::new(known.fold(builder, |builder, (key, value)| builder.with_config(key, value)).build()?)
        }};
    }
    Ok(match scheme {
        "s3" => configured!(AmazonS3Builder::new().with_bucket_name(bucket), "AWS_"),
        "gs" => configured!(GoogleCloudStorageBuilder::new().with_bucket_name(bucket), "GOOGLE_"),
        _ => configured!(MicrosoftAzureBuilder::new().with_container_name(bucket), "AZURE_"),
    })
}

/// One version of an object: if it is replaced while it is read, the reading fails.
#[derive(Clone)]
pub struct Object {
    store: Store,
    listed: ObjectMeta,
}

impl Object {
    pub(crate) fn key(&self) -> &str {
        self.listed.location.as_ref()
    }

    pub fn size(&self) -> u64 {
        self.listed.size
    }

    pub fn range(&self, range: Range<u64>) -> Result<Bytes> {
        let (path, options) = (&self.listed.location, self.options().with_range(Some(range)));
        self.store.wait(self.key(), async { self.store.client.get_opts(path, options).await?.bytes().await })
    }

    pub(crate) fn download(&self, into: &mut dyn Write) -> Result<()> {
        let (store, key) = (&self.store, self.key());
        let mut pieces = store.wait(key, store.client.get_opts(&self.listed.location, self.options()))?.into_stream();
        while let Some(piece) = store.wait(key, pieces.try_next())? {
            into.write_all(&piece).or_fail(|| format!("cannot put {self} in a temporary file"))?;
        }
        Ok(())
    }

    fn options(&self) -> GetOptions {
        GetOptions::new().with_if_match(self.listed.e_tag.clone())
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.store.address_of(self.key()))
    }
}
