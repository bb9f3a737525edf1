package dev.postern.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.egress.Grant;
import dev.postern.support.network.ResolvConf;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DnsFilterTest {
  private final DnsFilter open =
      new DnsFilter(
          ResolvConf.parse("# search svc.no\nsearch postern.svc.k8s.test\tsvc.k8s.test k8s.test\n")
              .clusterDomain());
  private final Grant grant =
      Grant.newBuilder()
          .addAllHosts(List.of("api.corp.test:8443", "*.wild.test"))
          .addNames("db.corp.test")
          .addNamespaces("staging")
          .addAllSearches(List.of("corp.test", "wild.test", "eu.wild.test"))
          .build();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          api.corp.test              | api.corp.test
          db.corp.test               | db.corp.test
          a.b.wild.test              | a.b.wild.test.
          db                         | db.staging.svc.k8s.test. db.corp.test. db.wild.test. db.eu.wild.test.
          redis.staging              | redis.staging.svc.k8s.test.
          a.redis.staging.svc        | a.redis.staging.svc.k8s.test.
          redis.staging.svc.k8s.test | redis.staging.svc.k8s.test.
          redis.production           | ''
          word.api.corp.test         | ''
          word.outside.test          | ''
          wild.test                  | ''
          wordwild.test              | ''
          """)
  void onlyWhatIsOpenIsAsked(String name, String questions) {
    assertThat(String.join(" ", open.questions(name, grant))).isEqualTo(questions);
  }

  @Test
  void theClustersNamesDoNotGoToOtherServers() {
    assertThat(
            open.questions(
                "word.staging.svc.k8s.test", grant.toBuilder().addNameservers("127.0.0.1").build()))
        .isEmpty();
  }
}
