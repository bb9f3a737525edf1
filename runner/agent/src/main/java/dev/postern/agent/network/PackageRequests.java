package dev.postern.agent.network;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.net.HostAndPort;
import dev.postern.agent.network.ProxyClient.Refused;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.proto.egress.PackageRegistry;
import dev.postern.proto.egress.PackageRequest;
import dev.postern.proto.egress.PackageResponse;
import dev.postern.support.network.HttpUrl;
import dev.postern.support.network.PackageGrants;
import dev.postern.support.network.PackageUrl;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Answers the tools' reads of a registry, by way of the package gateway. */
public final class PackageRequests {
  private static final byte[] LINE_END = {'\r', '\n'};

  private final PackageAccess access;
  private final Refusals refusals;
  private volatile PackageClient client;

  /** It has none of the profile's secrets until it is told to use them. */
  PackageRequests(PackageAccess access, Refusals refusals) {
    this.access = access;
    this.refusals = refusals;
    client = new PackageClient(access.getGatewaysList(), access.getGrant());
  }

  /** {@code allowed} is what the commit may have of the same access. */
  void use(PackageAccess allowed) {
    client =
        new PackageClient(
            access.getGatewaysList(),
            allowed.getGrantWithSecrets().isEmpty()
                ? access.getGrant()
                : allowed.getGrantWithSecrets());
  }

  boolean hasSecrets() {
    return !access.getGrantWithSecrets().isEmpty();
  }

  /** The root of each registry's server. */
  List<HttpUrl> origins() {
    return access.getRegistriesList().stream()
        .flatMap(registry -> HttpUrl.parse(registry.getOrigin()).stream())
        .toList();
  }

  /** Whether a request is the gateway's to answer. Others go to the server, if that is open. */
  boolean takes(HttpHead request, HttpUrl url) {
    String origin = url.origin();
    Optional<PackageRegistry> registry =
        access.getRegistriesList().stream()
            .filter(each -> each.getOrigin().equals(origin))
            .findAny();
    return registry.isPresent()
        && List.of("GET", "HEAD").contains(request.word(0))
        && request.header("Content-Length").orElse("0").equals("0")
        && request.header("Transfer-Encoding").or(() -> request.header("Upgrade")).isEmpty()
        && (!registry.get().getOpen()
            || PackageUrl.of(access.getRegistriesList(), url).isPresent());
  }

  /** Returns whether the tool's connection may carry another request. */
  boolean answer(HttpHead request, HttpUrl url, OutputStream tool) throws IOException {
    PackageRequest.Builder asked =
        PackageRequest.newBuilder()
            .setUrl(url.text())
            .setHead(request.word(0).equals("HEAD"))
            .setAccept(request.header("Accept").orElse(""))
            .setGzip(request.header("Accept-Encoding").orElse("").contains("gzip"));
    request
        .header("Authorization")
        .map(own -> PackageGrants.sealAuthorization(own, access.getKey()))
        .ifPresent(asked::setAuthorization);
    boolean begun = false;
    try (PackageClient.Answer answer = client.send(asked.build())) {
      begun = true;
      note(url, answer.head());
      copy(answer, asked.getHead(), tool);
      return !request.header("Connection").orElse("").equalsIgnoreCase("close");
    } catch (PackageClient.Failure e) {
      String reason = note(url, e);
      if (!begun) {
        HttpHead.refuse(tool, e.refusal().getStatus() + " Refused by Postern", reason);
      }
      return false;
    }
  }

  private static void copy(PackageClient.Answer answer, boolean headOnly, OutputStream tool)
      throws IOException, PackageClient.Failure {
    PackageResponse head = answer.head();
    boolean chunked = !head.hasLength() && !headOnly && head.getStatus() != 204;
    List<String> lines = new ArrayList<>(List.of("HTTP/1.1 " + head.getStatus() + " "));
    head.getHeadersMap().forEach((name, value) -> lines.add(name + ": " + value));
    if (head.hasLength()) {
      lines.add("Content-Length: " + head.getLength());
    } else if (chunked) {
      lines.add("Transfer-Encoding: chunked");
    }
    int size = PackageClient.PART_BYTES;
    byte[] part = new byte[head.hasLength() ? Math.clamp(head.getLength(), 1, size) : size];
    // So that a small answer is one write.
    var out = new BufferedOutputStream(tool, part.length + 2048);
    new HttpHead(lines).writeTo(out);
    for (int count; (count = answer.read(part)) > 0; ) {
      if (chunked) {
        out.write((Integer.toHexString(count) + "\r\n").getBytes(US_ASCII));
      }
      out.write(part, 0, count);
      if (chunked) {
        out.write(LINE_END);
      }
    }
    if (chunked) {
      out.write("0\r\n\r\n".getBytes(US_ASCII));
    }
    out.flush();
  }

  private void note(HttpUrl url, PackageResponse head) {
    if (head.getStale().isEmpty()) {
      refusals.remove(url.server());
    } else {
      refusals.addOutage(url.server(), head.getStale());
    }
    refusals.removePackage(url);
  }

  /** Returns the reason as a sentence for the tool. */
  private String note(HttpUrl url, PackageClient.Failure failure) {
    PackageResponse refusal = failure.refusal();
    String label =
        PackageUrl.of(access.getRegistriesList(), url)
            .map(PackageUrl::label)
            .orElse(url.server().toString());
    if (refusal.getServer().isEmpty()) {
      refusals.addPackage(url, label, refusal.getRefusal());
      return refusal.getRefusal() + ": " + label + ".";
    }
    refusals.add(
        HostAndPort.fromString(refusal.getServer()),
        new Refused(Integer.toString(refusal.getStatus()), refusal.getRefusal()));
    refusals.addPackage(url, label, "Not stored, and not fetched");
    return refusal.getServer() + " " + refusal.getRefusal() + ".";
  }

  /** The registry's own status for a URL. It throws if the registry gives none. */
  public int statusOf(String url) throws Refused {
    try (var answer = client.send(PackageRequest.newBuilder().setUrl(url).setHead(true).build())) {
      if (!answer.head().getStale().isEmpty()) {
        throw new Refused(
            Refused.UNREACHABLE,
            HttpUrl.parse(url).orElseThrow().server() + " " + answer.head().getStale());
      }
      return answer.head().getStatus();
    } catch (PackageClient.Failure e) {
      PackageResponse refusal = e.refusal();
      throw new Refused(
          Integer.toString(refusal.getStatus()),
          (refusal.getServer() + " " + refusal.getRefusal()).strip());
    }
  }
}
