//! Object stores and web servers, behind calls that wait.

use std::fmt::{self, Display};
use std::io::Write;
use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::http::HttpBuilder;
use object_store::path::Path as Key;
use object_store::{ClientOptions, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::runtime::Runtime;
use typehop_environment::{Environment, Interrupt};
use typehop_findings::{Error, ErrorKind, OrFail, Result};
use url::{Position, Url};

use crate::blob::Blob;

pub const SCHEMES: [&str; 5] = ["s3://", "gs://", "az://", "https://", "http://"];
const POLL: Duration = Duration::from_millis(100);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

pub fn is_remote(location: &str) -> bool {
    SCHEMES.iter().any(|scheme| location.starts_with(scheme))
}

/// One bucket, or one address on the web.
#[derive(Clone)]
pub struct Store {
    pub(crate) client: Arc<dyn ObjectStore>,
    runtime: Arc<Runtime>,
    /// What goes before a key in a message.
    root: String,
    is_web: bool,
    /// A web address's query and login, which may be secret.
    hidden: Vec<String>,
    pub(crate) interrupt: Arc<Interrupt>,
}

impl Store {
    /// With the key that the location names in it. Nothing is contacted.
    pub fn of(location: &str, environment: &Environment, interrupt: &Arc<Interrupt>) -> Result<(Self, String)> {
        #[allow(deprecated, reason = "the other provider needs a second C library")]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        let (scheme, rest) = location.split_once("://").unwrap_or_default();
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = Arc::new(runtime.or_fail(|| "cannot start the network's runtime".into())?);
        let interrupt = interrupt.clone();
        if scheme.starts_with("http") {
            let url = Url::parse(location).map_err(|cause| Error::usage(format!("the URL is not valid: {cause}")))?;
            let web = HttpBuilder::new().with_url(location).with_retry(retries());
            let client = web.with_client_options(patient().with_allow_http(true)).build();
            let client = Arc::new(client.map_err(|_| Error::usage("the URL cannot be fetched"))?);
            let root = format!("{scheme}://{}", &url[Position::BeforeHost..Position::AfterPort]);
            let hidden = url.query().into_iter().chain(url.password()).map(String::from).collect();
            return Ok((Self { client, runtime, root, is_web: true, hidden, interrupt }, url.path()[1..].into()));
        }
        if bucket.is_empty() || bucket.contains(['@', ':']) {
            return Err(Error::usage(format!("write it as {scheme}://BUCKET/KEY, with no login in it"))
                .hint("keys and an endpoint go in the store's own variables, such as AWS_ACCESS_KEY_ID"));
        }
        let client = client_of(scheme, bucket, environment)
            .map_err(|cause| Error::usage(format!("{scheme}://{bucket}: {cause}")).hint(LOGIN))?;
        let root = format!("{scheme}://{bucket}");
        Ok((Self { client, runtime, root, is_web: false, hidden: Vec::new(), interrupt }, key.into()))
    }

    pub fn is_web(&self) -> bool {
        self.is_web
    }

    pub fn address_of(&self, key: &str) -> String {
        format!("{}/{key}", self.root)
    }

    /// `None` if there is no such object.
    pub fn find(&self, key: &str) -> Result<Option<Blob>> {
        // A signed address allows only GET.
        if self.is_web {
            return Ok(Some(Blob::remote(Object { store: self.clone(), key: key.into(), listed: None })));
        }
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
        Blob::remote(Object { store: self.clone(), key: listed.location.to_string(), listed: Some(listed) })
    }

    pub(crate) fn path_of(&self, key: &str) -> Result<Key> {
        let key = if self.is_web { "" } else { key };
        Key::parse(key).map_err(|cause| Error::usage(format!("{}: {cause}", self.address_of(key))))
    }

    /// Gives up at an interrupt.
    pub(crate) fn wait<T>(&self, key: &str, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        self.finish(key, async {
            let mut work = pin!(work);
            while !self.interrupt.is_raised() {
                if let Ok(done) = tokio::time::timeout(POLL, &mut work).await {
                    return done.map(Some);
                }
            }
            Ok(None)
        })?
        .ok_or_else(Interrupt::error)
    }

    pub(crate) fn finish<T>(&self, key: &str, work: impl Future<Output = object_store::Result<T>>) -> Result<T> {
        use object_store::Error::*;
        self.runtime.block_on(work).map_err(|cause| {
            let said = self.hidden.iter().fold(cause.to_string(), |said, hidden| said.replace(hidden, "***"));
            let failed = Error::failed(format!("{}: {}", self.address_of(key), said.replace('\n', " ")));
            match cause {
                Precondition { .. } => failed.of_kind(ErrorKind::Aborted).hint("it changed meanwhile; try again"),
                NotFound { .. } => failed.hint("check the address"),
                _ if self.is_web => failed.hint("check the address, and that the server is up"),
                _ => failed.hint(LOGIN),
            }
        })
    }
}

const LOGIN: &str =
    "check the store's variables, such as AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL";

fn retries() -> RetryConfig {
    RetryConfig { max_retries: 4, ..RetryConfig::default() }
}

/// A large object may take any time, as long as it keeps coming.
fn patient() -> ClientOptions {
    ClientOptions::new().with_timeout_disabled().with_read_timeout(LONGEST_SILENCE)
}

fn client_of(scheme: &str, bucket: &str, environment: &Environment) -> object_store::Result<Arc<dyn ObjectStore>> {
    // Whoever names such an endpoint means it.
    let is_plain = |(name, value): (&str, &str)| name.contains("ENDPOINT") && value.starts_with("http://");
    let options = patient().with_allow_http(environment.variables().any(is_plain));
    macro_rules! configured {
        ($builder:expr, $prefix:literal) => {{
            let own = environment.variables().filter(|(name, _)| name.starts_with($prefix));
            let known = own.filter_map(|(name, value)| Some((name.to_ascii_lowercase().parse().ok()?, value)));
            let builder = $builder.with_client_options(options).with_retry(retries());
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
    key: String,
    listed: Option<ObjectMeta>,
}

impl Object {
    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// `None` if it can only be fetched whole.
    pub fn size(&self) -> Option<u64> {
        self.listed.as_ref().map(|listed| listed.size)
    }

    pub fn range(&self, range: Range<u64>) -> Result<Bytes> {
        let (path, options) = (self.store.path_of(&self.key)?, self.options().with_range(Some(range)));
        self.store.wait(&self.key, async { self.store.client.get_opts(&path, options).await?.bytes().await })
    }

    pub(crate) fn download(&self, into: &mut dyn Write) -> Result<()> {
        let Self { store, key, .. } = self;
        let mut pieces = store.wait(key, store.client.get_opts(&store.path_of(key)?, self.options()))?.into_stream();
        while let Some(piece) = store.wait(key, pieces.try_next())? {
            into.write_all(&piece).or_fail(|| format!("cannot put {self} in a temporary file"))?;
        }
        Ok(())
    }

    fn options(&self) -> GetOptions {
        GetOptions::new().with_if_match(self.listed.as_ref().and_then(|listed| listed.e_tag.clone()))
    }
}

impl Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.store.address_of(&self.key))
    }
}
