package dev.postern.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.Message;
import dev.postern.proto.tunnel.UploadBlobRequest;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Records every gRPC header and message that a gateway receives. */
final class Wiretap implements ServerInterceptor {
  private final List<Message> messages = new CopyOnWriteArrayList<>();
  private final List<String> headers = new CopyOnWriteArrayList<>();
  private final List<ByteArrayOutputStream> blobs = new CopyOnWriteArrayList<>();

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata metadata, ServerCallHandler<Q, A> next) {
    headers.add(metadata.toString());
    ByteArrayOutputStream blob = new ByteArrayOutputStream();
    blobs.add(blob);
    return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(
        next.startCall(call, metadata)) {
      @Override
      public void onMessage(Q message) {
        messages.add((Message) message);
        if (message instanceof UploadBlobRequest upload) {
          blob.writeBytes(upload.getData().toByteArray());
        }
        super.onMessage(message);
      }
    };
  }

  /** All of it, a character for each byte, with uploads joined and archives opened. */
  String heard() throws IOException {
    StringBuilder all = new StringBuilder(String.join("\n", headers));
    messages.forEach(message -> all.append(message.toByteString().toString(ISO_8859_1)));
    for (ByteArrayOutputStream blob : blobs) {
      all.append(blob.toString(ISO_8859_1));
      ZipInputStream archive = new ZipInputStream(new ByteArrayInputStream(blob.toByteArray()));
      for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
        all.append(entry.getName()).append(new String(archive.readAllBytes(), ISO_8859_1));
      }
    }
    return all.toString();
  }
}
