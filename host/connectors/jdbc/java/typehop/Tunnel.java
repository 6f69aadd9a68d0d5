package typehop;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import javax.net.SocketFactory;

/**
 * Sockets that go to their port on loopback, whatever the host. A driver then keeps the server's name for TLS, while
 * it talks to an SSH tunnel.
 */
public final class Tunnel extends SocketFactory {
  public Tunnel() {}

  @Override
  public Socket createSocket() {
    return new LoopbackSocket();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    Socket socket = createSocket();
    socket.connect(new InetSocketAddress(port));
    return socket;
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress from, int fromPort) throws IOException {
    return createSocket(host, port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket("", port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) throws IOException {
    return createSocket("", port);
  }

  static final class LoopbackSocket extends Socket {
    LoopbackSocket() {
      super(Proxy.NO_PROXY);
    }

    @Override
    public void connect(SocketAddress address, int timeout) throws IOException {
      InetSocketAddress named = (InetSocketAddress) address;
      // A driver may ask the socket which host it reached.
      InetAddress loopback = InetAddress.getByAddress(named.getHostString(), new byte[] {127, 0, 0, 1});
      super.connect(new InetSocketAddress(loopback, named.getPort()), timeout);
    }
  }

  /** Gives a driver its own jars, and of the helper only this factory. */
  static final class DriverLoader extends URLClassLoader {
    static {
      registerAsParallelCapable();
    }

    DriverLoader(URL[] jars) {
      super(jars, getSystemClassLoader().getParent());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      return name.equals(Tunnel.class.getName()) ? Tunnel.class : super.findClass(name);
    }
  }
}
