package dev.postern.egress;

import com.google.common.base.Splitter;
import dev.postern.proto.egress.Grant;
import dev.postern.support.network.Grants;
import dev.postern.support.network.HostNames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.dns.DefaultDnsRecordDecoder;
import io.netty.handler.codec.dns.DnsRawRecord;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.ReferenceCountUtil;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Answers the DNS queries of a sandbox, which its agent passes on as a name and a type. Nothing
 * else of a query reaches a name server.
 */
record DnsLookups(Resolvers resolvers) {
  private static final Pattern PATH =
      Pattern.compile(Grants.LOOKUP_PATH + "(?<type>\\d{1,4}|[0-5]\\d{4})/(?<name>.+)");
  private static final int SRV_NUMBERS = 6;

  record Query(String name, DnsRecordType type) {
    /** Empty for any other request. */
    static Optional<Query> of(HttpRequest request) {
      Matcher path = PATH.matcher(request.uri());
      return path.matches()
          ? HostNames.canonical(path.group("name"))
              .map(name ->
                  new Query(name, DnsRecordType.valueOf(Integer.parseInt(path.group("type")))))
          : Optional.empty();
    }
  }

  /** The data of each record, as it is on the wire. */
  List<byte[]> answer(Query query, Grant grant) throws Refusal, InterruptedException {
    DnsRecordType type = query.type();
    Optional<InetAddress> alias = HostNames.address(grant.getAliasesOrDefault(query.name(), ""));
    if (type.equals(DnsRecordType.A) || type.equals(DnsRecordType.AAAA)) {
      return (alias.isPresent() ? List.of(alias.get()) : resolvers.addresses(query.name(), grant))
          .stream()
              .map(InetAddress::getAddress)
              .filter(bytes -> (bytes.length == 4) == type.equals(DnsRecordType.A))
              .toList();
    }
    if (alias.isPresent()) {
      return List.of();
    }
    List<DnsRecord> records = resolvers.records(query.name(), type, grant);
    try {
      return records.stream()
          .filter(each -> each.type().equals(type))
          .map(each -> ((DnsRawRecord) each).content())
          .map(data -> type.equals(DnsRecordType.SRV) ? service(data) : ByteBufUtil.getBytes(data))
          .toList();
    } finally {
      records.forEach(ReferenceCountUtil::release);
    }
  }

  /** Some servers write the target as a pointer, which means nothing in another message. */
  private static byte[] service(ByteBuf data) {
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(ByteBufUtil.getBytes(data, data.readerIndex(), SRV_NUMBERS));
    String target = DefaultDnsRecordDecoder.decodeName(data.duplicate().skipBytes(SRV_NUMBERS));
    for (String label : Splitter.on('.').omitEmptyStrings().split(target)) {
      whole.write(label.length());
      whole.writeBytes(label.getBytes(StandardCharsets.ISO_8859_1));
    }
    whole.write(0);
    return whole.toByteArray();
  }
}
