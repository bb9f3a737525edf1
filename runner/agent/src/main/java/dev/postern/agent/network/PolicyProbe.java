package dev.postern.agent.network;

import com.google.common.collect.Comparators;
import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.postern.document.Times;
import dev.postern.proto.FailureClass;
import dev.postern.proto.agent.Egress;
import dev.postern.support.ErrorText;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Finds out whether the pod's NetworkPolicy is in force, which Kubernetes does not say and some
 * network plugins bring about only after the pod has started. The egress proxy must take a
 * connection while its probe port, on the same pods, and the name servers stay silent.
 */
final class PolicyProbe {
  private static final Duration CONNECT = Duration.ofSeconds(2);
  private static final Duration MIN_SILENCE = Duration.ofMillis(100);
  private static final Duration MAX_SILENCE = Duration.ofSeconds(1);
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** So that a lost packet does not pass for a policy. */
  private static final int CONNECTIONS = 3;

  /** The address of "localhost.", which a name server answers with no help from others. */
  private static final String QUERY = "000101000001000000000000096c6f63616c686f73740000010001";

  private interface Step {
    boolean succeeds() throws IOException;
  }

  /** A packet that is on its way to something that must not answer. */
  private record Attempt(String target, Step answered) {}

  private final Egress egress;
  private final CompletableFuture<Optional<String>> first;

  /** Starts at once, so that it is done by the end of the checkout. */
  PolicyProbe(Egress egress) {
    this.egress = egress;
    first = CompletableFuture.supplyAsync(this::gap, Thread::startVirtualThread);
  }

  /** Returns once the policy holds. */
  void await(Duration timeout, Consumer<String> log) throws JobFailure, InterruptedException {
    long start = System.nanoTime();
    Optional<String> gap = first.join().flatMap(_ -> gap());
    gap.ifPresent(found -> log.accept("Waiting for the NetworkPolicy. " + found));
    for (; gap.isPresent(); gap = gap()) {
      if (System.nanoTime() - start >= timeout.toNanos()) {
        throw new JobFailure(
            FailureClass.FAILURE_CLASS_NETWORK_OPEN,
            "The NetworkPolicy was not seen to hold in "
                + Times.format(timeout)
                + ", so none of the branch's code was run. "
                + gap.get());
      }
      Thread.sleep(PAUSE);
    }
  }

  /** Empty if the policy holds now, and otherwise a sentence on what was seen. */
  Optional<String> gap() {
    try (Closer channels = Closer.create()) {
      Duration silence =
          Comparators.min(MIN_SILENCE.plus(roundTrip().multipliedBy(4)), MAX_SILENCE);
      List<Attempt> attempts = new ArrayList<>();
      for (int count = 0; count < CONNECTIONS; count++) {
        attempts.add(connect(egress.getProbe(), "the egress proxy's probe port", channels));
      }
      for (String server : egress.getNameServersList()) {
        String target = "the name server " + HostAndPort.fromString(server).getHost();
        attempts.add(connect(server, target, channels));
        attempts.add(ask(server, target, channels));
      }
      Uninterruptibles.sleepUninterruptibly(silence);
      var _ = roundTrip();
      // The kernel has kept each answer, so a starved process misses none.
      List<String> reached =
          attempts.stream()
              .filter(each -> tried(each.answered()))
              .map(Attempt::target)
              .distinct()
              .toList();
      return reached.isEmpty()
          ? Optional.empty()
          : Optional.of("The sandbox can reach " + String.join(" and ", reached) + ".");
    } catch (IOException e) {
      return Optional.of("The egress proxy does not answer (" + ErrorText.of(e) + ").");
    }
  }

  /** Silence means something only while packets do get through. */
  private Duration roundTrip() throws IOException {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      InetSocketAddress proxy = addressOf(egress.getProxy());
      long start = System.nanoTime();
      socket.connect(proxy, (int) CONNECT.toMillis());
      return Duration.ofNanos(System.nanoTime() - start);
    }
  }

  private static Attempt connect(String server, String target, Closer channels) throws IOException {
    SocketChannel channel = channels.register(SocketChannel.open());
    channel.configureBlocking(false);
    boolean sent = tried(() -> channel.connect(addressOf(server)) || channel.isConnectionPending());
    return new Attempt(target, () -> sent && channel.finishConnect());
  }

  private static Attempt ask(String server, String target, Closer channels) throws IOException {
    DatagramChannel channel = channels.register(DatagramChannel.open());
    channel.configureBlocking(false);
    boolean sent =
        tried(() ->
            channel
                    .connect(addressOf(server))
                    .write(ByteBuffer.wrap(HexFormat.of().parseHex(QUERY)))
                > 0);
    return new Attempt(target, () -> sent && channel.read(ByteBuffer.allocate(1)) > 0);
  }

  /** Some network plugins reject what others drop. */
  private static boolean tried(Step step) {
    try {
      return step.succeeds();
    } catch (IOException _) {
      return false;
    }
  }

  private static InetSocketAddress addressOf(String server) {
    HostAndPort parts = HostAndPort.fromString(server);
    return new InetSocketAddress(parts.getHost(), parts.getPort());
  }
}
