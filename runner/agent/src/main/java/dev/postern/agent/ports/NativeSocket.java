package dev.postern.agent.ports;

import static dev.postern.agent.ports.NativeMemory.address;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A socket by its descriptor, which may be a copy of another process's. No call is intercepted. */
record NativeSocket(long descriptor) implements Closeable {
  private static final int SOCK_STREAM = 1;
  private static final int SOCK_CLOEXEC = 0x80000;
  private static final int SOL_SOCKET = 1;
  private static final int SO_REUSEADDR = 2;
  private static final int SO_TYPE = 3;
  private static final int SO_DOMAIN = 39;
  private static final int IPPROTO_IPV6 = 41;
  private static final int IPV6_V6ONLY = 26;
  private static final int F_GETFL = 3;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int O_NONBLOCK = 0x800;
  private static final int ENOTSOCK = 88;
  private static final int EAFNOSUPPORT = 97;

  /**
   * Holds a free port on every address, without listening. The kernel then gives it to nobody who
   * asks for any port, and only to those who name it and {@link #allowReuse}.
   */
  static NativeSocket reservePort() throws IOException {
    try {
      return reservePort(Sockaddr.AF_INET6);
    } catch (Syscall.Failed e) {
      if (e.errno != EAFNOSUPPORT) {
        throw e;
      }
      return reservePort(Sockaddr.AF_INET);
    }
  }

  private static NativeSocket reservePort(int family) throws IOException {
    var socket = new NativeSocket(Syscall.SOCKET.call(family, SOCK_STREAM | SOCK_CLOEXEC));
    try {
      if (family == Sockaddr.AF_INET6) {
        socket.set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
      }
      socket.bind(Sockaddr.any(family));
      socket.allowReuse();
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  boolean isTcp() throws IOException {
    try {
      int family = get(SO_DOMAIN);
      return (family == Sockaddr.AF_INET || family == Sockaddr.AF_INET6)
          && get(SO_TYPE) == SOCK_STREAM;
    } catch (Syscall.Failed e) {
      if (e.errno != ENOTSOCK) {
        throw e;
      }
      return false;
    }
  }

  boolean blocks() throws IOException {
    return (Syscall.FCNTL.call(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  }

  NativeSocket duplicate() throws IOException {
    return new NativeSocket(Syscall.FCNTL.call(descriptor, F_DUPFD_CLOEXEC));
  }

  /** Two sockets still cannot listen on one address. */
  void allowReuse() throws IOException {
    set(SOL_SOCKET, SO_REUSEADDR, 1);
  }

  void bind(Sockaddr local) throws IOException {
    call(Syscall.BIND, local);
  }

  void connect(Sockaddr remote) throws IOException {
    call(Syscall.CONNECT, remote);
  }

  /** Only for a TCP socket. */
  Sockaddr name() throws IOException {
    try (NativeMemory memory = new NativeMemory()) {
      ByteBuffer name = memory.allocate(Sockaddr.MAX_BYTES);
      ByteBuffer length = memory.allocate(4).putInt(Sockaddr.MAX_BYTES);
      Syscall.GETSOCKNAME.call(
          descriptor, address(name), address(length), 0, 0, Seccomp.UNFILTERED);
      byte[] bytes = new byte[length.getInt(0)];
      name.get(bytes);
      return Sockaddr.parse(bytes).orElseThrow();
    }
  }

  private void call(Syscall call, Sockaddr address) throws IOException {
    try (NativeMemory memory = new NativeMemory()) {
      byte[] bytes = address.bytes();
      ByteBuffer copy = memory.allocate(bytes.length).put(bytes);
      call.call(descriptor, address(copy), bytes.length, 0, 0, Seccomp.UNFILTERED);
    }
  }

  private int get(int option) throws IOException {
    try (NativeMemory memory = new NativeMemory()) {
      ByteBuffer value = memory.allocate(4);
      ByteBuffer length = memory.allocate(4).putInt(4);
      Syscall.GETSOCKOPT.call(descriptor, SOL_SOCKET, option, address(value), address(length));
      return value.getInt(0);
    }
  }

  private void set(int level, int option, int value) throws IOException {
    try (NativeMemory memory = new NativeMemory()) {
      Syscall.SETSOCKOPT.call(
          descriptor, level, option, address(memory.allocate(4).putInt(value)), 4);
    }
  }

  @Override
  public void close() throws IOException {
    Syscall.CLOSE.call(descriptor);
  }
}
