//! Sends a driver through an SSH tunnel, by changing the server in its URL.

use std::collections::BTreeMap;
use std::ops::Range;

use typehop_connector::{Endpoint, HostAndPort, Tunnel, jdbc_url};
use typehop_findings::{Error, Result};
use typehop_plugin::Url;

const SOCKET_FACTORY: &str = "typehop.Tunnel";

pub struct TunnelledUrl {
    /// For the driver.
    pub url: String,
    /// The same with the server as it is known outside the tunnel, to tell it from others.
    pub from_outside: String,
}

/// `form` is that of the driver's dialect. Adds the properties by which the driver can still check the server's name.
pub fn enter(
    tunnel: &Tunnel,
    endpoint: &Endpoint,
    form: &Url,
    properties: &mut BTreeMap<String, String>,
) -> Result<TunnelledUrl> {
    let url = &endpoint.location;
    let place = ServerInUrl::find(url).ok_or_else(|| {
        Error::usage("an SSH tunnel needs a URL that names one host").hint("write its host and its port in the URL")
    })?;
    let written_port = place.port.clone().map(|port| url[port].parse().ok());
    let port = written_port.unwrap_or(form.default_port).ok_or_else(|| {
        Error::usage("an SSH tunnel needs the server's port").hint("write it in the URL, as a number up to 65535")
    })?;
    let server = HostAndPort::new(&url[place.host.clone()], port)?;
    let entrance = tunnel.entrance(&server)?;

    // The dialect does not speak for another driver.
    let is_usual_driver = endpoint.driver_class.is_none() || endpoint.driver_class == form.driver_class;
    let mut offer = |name: &Option<String>, value: &str| match name {
        Some(name) if is_usual_driver && !properties.contains_key(name) && !jdbc_url::has_option(url, name) => {
            properties.insert(name.clone(), value.into());
            true
        }
        _ => false,
    };
    offer(&form.certificate_host_property, &server.host);
    let keeps_host = offer(&form.socket_factory_property, SOCKET_FACTORY);
    let host = if keeps_host { url[place.host.clone()].to_owned() } else { entrance.ip().to_string() };

    let outside = tunnel.seen_from_outside(&server)?;
    let outside_host = if outside.host == server.host { &url[place.host.clone()] } else { &outside.host };
    let outside_port = (place.port.is_some() || outside.port != port).then_some(outside.port);
    Ok(TunnelledUrl {
        url: place.replaced(url, &host, Some(entrance.port())),
        from_outside: place.replaced(url, outside_host, outside_port),
    })
}

/// A driver that reads its URL otherwise may have reached some other server, such as one on this machine.
pub fn check_used(tunnel: &Tunnel) -> Result<()> {
    if tunnel.is_used() {
        return Ok(());
    }
    Err(Error::failed("the driver connected without going through the SSH tunnel")
        .hint("name the server only once, as //HOST:PORT in the URL"))
}

struct ServerInUrl {
    host: Range<usize>,
    port: Option<Range<usize>>,
}

impl ServerInUrl {
    /// `None` unless the URL names exactly one.
    fn find(url: &str) -> Option<Self> {
        let lower = url.to_ascii_lowercase();
        if let [host] = &Self::descriptor_values(&lower, "host")[..] {
            let port = Self::descriptor_values(&lower, "port").pop()?;
            return Some(Self { host: host.clone(), port: Some(port) });
        }
        let address = url.split([';', '?']).next()?;
        let start = Self::start_of_host(address)?;
        let rest = &address[start..];
        let length = match rest.strip_prefix('[') {
            Some(_) => rest.find(']')? + 1,
            None => rest.find([':', '/']).unwrap_or(rest.len()),
        };
        let host = start..start + length;
        let port = rest[length..].strip_prefix(':').map(|after| {
            let start = host.end + 1;
            start..start + after.find([':', '/']).unwrap_or(after.len())
        });
        let server = &url[start..port.as_ref().unwrap_or(&host).end];
        (!host.is_empty() && !server.contains([',', '(', '\\'])).then_some(Self { host, port })
    }

    fn start_of_host(address: &str) -> Option<usize> {
        if let Some(slashes) = address.find("//") {
            let start = slashes + 2;
            let authority = address[start..].split('/').next()?;
            return Some(start + authority.rfind('@').map_or(0, |at| at + 1));
        }
        if let Some(at) = address.rfind('@') {
            return Some(at + 1);
        }
        // As in `jdbc:exa:db:8563`.
        let is_port = |rest: &str| rest.split([':', '/']).next().is_some_and(|word| word.parse::<u16>().is_ok());
        let (port, _) = address.match_indices(':').find(|(at, _)| is_port(&address[at + 1..]))?;
        Some(address[..port].rfind(':')? + 1)
    }

    /// Of each `(key=value)`.
    fn descriptor_values(url: &str, key: &str) -> Vec<Range<usize>> {
        let value = |(open, _): (usize, &str)| {
            let (inside, _) = url[open + 1..].split_once(')')?;
            let (name, value) = inside.split_once('=')?;
            let start = open + 1 + inside.len() - value.trim_start().len();
            (name.trim() == key).then(|| start..start + value.trim().len())
        };
        url.match_indices('(').filter_map(value).collect()
    }

    fn replaced(&self, url: &str, host: &str, port: Option<u16>) -> String {
        let mut parts = vec![(self.host.clone(), host.to_owned())];
        parts.extend(port.map(|port| match &self.port {
            Some(written) => (written.clone(), port.to_string()),
            None => (self.host.end..self.host.end, format!(":{port}")),
        }));
        parts.sort_by_key(|(place, _)| place.start);
        let mut url = url.to_owned();
        parts.into_iter().rev().for_each(|(place, text)| url.replace_range(place, &text));
        url
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_server_is_found_in_each_drivers_form() {
        for (url, changed) in [
            ("jdbc:postgresql://db/shop?user=a@b", Some("jdbc:postgresql://H:9/shop?user=a@b")),
            ("jdbc:mariadb://[::1]:3306/shop", Some("jdbc:mariadb://H:9/shop")),
            ("jdbc:sqlserver://db:1433;databaseName=a", Some("jdbc:sqlserver://H:9;databaseName=a")),
            ("jdbc:h2:tcp://db:9092//data/shop", Some("jdbc:h2:tcp://H:9//data/shop")),
            ("jdbc:db2://db:50000/shop:user=a@b;", Some("jdbc:db2://H:9/shop:user=a@b;")),
            ("jdbc:oracle:thin:@db:1521:orcl", Some("jdbc:oracle:thin:@H:9:orcl")),
            ("jdbc:oracle:thin:ann/pw@//db:1521/s", Some("jdbc:oracle:thin:ann/pw@//H:9/s")),
            (
                "jdbc:oracle:thin:@(ADDRESS=(PORT = 1521)(HOST = db))",
                Some("jdbc:oracle:thin:@(ADDRESS=(PORT = 9)(HOST = H))"),
            ),
            ("jdbc:sybase:Tds:10.0.0.5:2638/shop", Some("jdbc:sybase:Tds:H:9/shop")),
            ("jdbc:postgresql://one:5432,two:5432/shop", None),
            ("jdbc:sqlserver://db\\SALES", None),
            ("jdbc:oracle:thin:@((HOST=a)(PORT=1))((HOST=b)(PORT=1))", None),
            ("jdbc:h2:./shop", None),
            ("jdbc:h2:file:///data/shop", None),
        ] {
            let found = ServerInUrl::find(url).map(|place| place.replaced(url, "H", Some(9)));
            assert_eq!(found.as_deref(), changed, "{url}");
        }
    }
}
