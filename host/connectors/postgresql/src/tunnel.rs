//! Sends the driver through an SSH tunnel. It connects to `hostaddr`, and checks a certificate against `host`.

use typehop_connector::{HostAndPort, ServerSettings, Tunnel};
use typehop_findings::{Error, Result};

const USUAL_PORT: u16 = 5432;

pub fn enter(tunnel: &Tunnel, settings: &mut ServerSettings) -> Result<()> {
    let hosts = settings.get("hostaddr").or(settings.get("host")).cloned().unwrap_or_default();
    let ports = settings.get("port").cloned().unwrap_or_default();
    // One port is that of every host.
    let ports = ports.split(',').cycle().map(|port| match port {
        "" => Ok(USUAL_PORT),
        _ => port.parse().map_err(|_| Error::usage(format!("`{port}` is not a port")).hint("give a number")),
    });
    let (mut addresses, mut entrances) = (Vec::new(), Vec::new());
    for (host, port) in hosts.split(',').zip(ports) {
        let entrance = tunnel.entrance(&HostAndPort::new(host, port?)?)?;
        addresses.push(entrance.ip().to_string());
        entrances.push(entrance.port().to_string());
    }
    settings.entry("host".into()).or_insert(hosts);
    settings.extend([("hostaddr".into(), addresses.join(",")), ("port".into(), entrances.join(","))]);
    Ok(())
}
