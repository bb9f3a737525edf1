package dev.postern.egress;

import com.google.common.primitives.Longs;
import dev.postern.proto.egress.PackageResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;

/** Passes a registry's answer to the agent, and into the store on the way. */
record PackageDownload(RegistryClient.Answer answer, PackageReply reply) {
  /** The headers that reach a tool. Cookies and ranges are among those that do not. */
  private static final List<String> HEADERS =
      List.of(
          "content-type",
          "content-encoding",
          "date",
          "etag",
          "last-modified",
          "cache-control",
          "location",
          "retry-after",
          "www-authenticate",
          "x-checksum-md5",
          "x-checksum-sha1",
          "x-checksum-sha256");

  /** What is done with a file that does not have the stated digest. It is never stored. */
  enum OnMismatch {
    REFUSE,
    PASS
  }

  PackageResponse head() {
    PackageResponse.Builder head = PackageResponse.newBuilder().setStatus(answer.status());
    HEADERS.forEach(name -> answer.header(name).ifPresent(value -> head.putHeaders(name, value)));
    answer.header("content-length").map(Longs::tryParse).ifPresent(head::setLength);
    return head.build();
  }

  void pass() throws Refusal {
    var _ = copy(Optional.empty(), Optional.empty(), OnMismatch.PASS);
  }

  /**
   * Returns whether it was stored. The last part is held back until the file is checked and stored.
   * So a tool never has all of a file that is refused, and nothing at all is sent of a small one
   * that breaks off.
   */
  boolean copy(
      Optional<PackageStore.Draft> draft, Optional<StatedDigest> stated, OnMismatch onMismatch)
      throws Refusal {
    Optional<MessageDigest> digest = stated.map(StatedDigest::start);
    byte[] held = new byte[PackageReply.PART_BYTES];
    byte[] next = new byte[PackageReply.PART_BYTES];
    try {
      int count = take(held, draft, digest);
      for (int more; (more = take(next, draft, digest)) > 0; count = more) {
        send(held, count);
        if (!reply.wantsBody() && draft.filter(PackageStore.Draft::isOpen).isEmpty()) {
          reply.end();
          return false;
        }
        System.arraycopy(next, 0, held, 0, more);
      }
      boolean sound = stated.isEmpty() || stated.get().matches(digest.orElseThrow());
      if (!sound && onMismatch == OnMismatch.REFUSE) {
        throw new Refusal(Refusal.Kind.MISMATCHED, "Not as the registry's digest says");
      }
      boolean stored = sound && draft.isPresent() && draft.get().keep(head());
      draft.ifPresent(PackageStore.Draft::close);
      send(held, count);
      reply.end();
      return stored;
    } catch (IOException e) {
      throw answer.broken(e);
    } finally {
      draft.ifPresent(PackageStore.Draft::close);
    }
  }

  private int take(byte[] into, Optional<PackageStore.Draft> draft, Optional<MessageDigest> digest)
      throws IOException {
    int count = answer.readNBytes(into, 0, into.length);
    draft.ifPresent(file -> file.write(into, count));
    digest.ifPresent(sum -> sum.update(into, 0, count));
    return count;
  }

  private void send(byte[] bytes, int count) {
    if (!reply.hasBegun()) {
      reply.begin(head());
    }
    reply.part(bytes, count);
  }
}
