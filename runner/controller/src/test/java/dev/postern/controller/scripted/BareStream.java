package dev.postern.controller.scripted;

import com.google.common.net.HostAndPort;
import dev.postern.proto.agent.AgentServiceGrpc;
import dev.postern.proto.agent.ReadFileRequest;
import dev.postern.proto.agent.ReadFileResponse;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.PinnedTrust;
import dev.postern.support.pki.Tls;
import dev.postern.support.stream.ServerStream;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.netty.handler.ssl.ClientAuth;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * The baseline for an artifact: prints the seconds that each of some gibibytes takes over one gRPC
 * stream with mutual TLS.
 */
public final class BareStream {
  private BareStream() {}

  public static void main(String[] arguments) throws Exception {
    var authority = CertificateAuthority.create("bare", InstantSource.system());
    byte[] block = Samples.picture();
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .sslContext(
                Tls.grpcServer(
                    authority.server(List.of()),
                    List.of(authority.certificate()),
                    ClientAuth.REQUIRE))
            .executor(Thread::startVirtualThread)
            .addService(
                new AgentServiceGrpc.AgentServiceImplBase() {
                  @Override
                  public void readFile(
                      ReadFileRequest request, StreamObserver<ReadFileResponse> answer) {
                    ServerStream.serve(
                        answer,
                        stream ->
                            stream.sendBytes(
                                Samples.repeated(block, 1024),
                                data -> ReadFileResponse.newBuilder().setData(data).build()));
                  }
                })
            .build()
            .start();
    ManagedChannel channel =
        Tls.grpcChannel(
                HostAndPort.fromParts("127.0.0.1", server.getPort()),
                PinnedTrust.onFirstUse(),
                Optional.of(authority.client("bare")))
            .build();
    for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
      long began = System.nanoTime();
      var call =
          AgentServiceGrpc.newBlockingV2Stub(channel)
              .readFile(ReadFileRequest.getDefaultInstance());
      while (call.read() != null) {}
      System.out.println((System.nanoTime() - began) / 1e9);
    }
    channel.shutdownNow();
    server.shutdownNow();
  }
}
