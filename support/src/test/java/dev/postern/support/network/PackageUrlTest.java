package dev.postern.support.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Registry;
import dev.postern.proto.egress.Grant;
import dev.postern.proto.egress.PackageAccess;
import dev.postern.proto.egress.PackageRegistry;
import dev.postern.support.sandbox.AssignedSecrets;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackageUrlTest {
  private static final String ORIGIN = "https://mirror.example";
  private static final PackageGrants GRANTS = new PackageGrants("for a test");

  private static Assignment job(String secret, Predicate<HttpUrl> open) {
    Assignment.Builder job = Assignment.newBuilder();
    job.getRegistriesBuilder()
        .setNpm(Registry.newBuilder().setUrl(ORIGIN + "/npm/").setSecret(secret))
        .setPypi(Registry.newBuilder().setUrl(ORIGIN + "/pypi/simple/"))
        .setMaven(Registry.newBuilder().setUrl(ORIGIN + "/maven/"))
        .setGo(Registry.newBuilder().setUrl(ORIGIN + "/maven/go/"));
    return job.setPackages(GRANTS.issue(job.build(), "shop", Grant.getDefaultInstance(), open))
        .build();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          /npm/tea,                                        tea may change
          /npm/@shop%2Ftea?write=false,                    @shop/tea may change
          /npm/pnpm/latest,                                pnpm/latest may change
          /npm/@shop/tea/-/tea-1.0.0-rc.1+b.tgz,           @shop/tea@1.0.0-rc.1+b is fixed
          /npm/download/@shop/tea/1.0.0/0a1b,              @shop/tea@1.0.0 is fixed
          /projects/7/npm/@shop/tea/-/@shop/tea-1.0.0.tgz, @shop/tea@1.0.0 is fixed and beside
          /npm/-/npm/v1/tokens,                            none
          /npm/auth/shop,                                  none
          /npm/,                                           none
          /npm-other/tea,                                  none
          /pypi/simple/tea/,                               tea may change
          /pypi/+f/a/green-tea-2-1.0.tar.gz,               green-tea-2@1.0 is fixed and beside
          /pypi/simple/tea/tea-1.0-1-py3-none-any.whl,     tea@1.0 is fixed
          /pypi/f/tea-1.0-py3-none-any.whl.metadata,       tea@1.0 is fixed and beside
          /maven/com/example/tea/1.0/tea-1.0.jar,          com.example:tea@1.0 is fixed
          /maven/com/example/tea/1-SNAPSHOT/tea-1-2.jar,   com.example:tea@1-SNAPSHOT may change
          /maven/org/apache/maven/plugins/maven-metadata.xml, org/apache/maven/plugins/maven-metadata.xml may change
          /maven/go/git.example/tea/@v/v1.2.3.zip,         git.example/tea@v1.2.3 is fixed
          /maven/go/git.example/tea/@v/main.info,          git.example/tea/@v/main.info may change
          /maven/../admin,                                 none
          /maven/%2e%2E%2fadmin,                           none
          /maven/%252e%252e/admin,                         none
          /maven/..;/admin,                                none
          /maven/..%5cadmin,                               none
          /maven/%zz,                                      none
          """)
  void aPathIsReadAsItsRegistryReadsIt(String path, String meaning) {
    PackageAccess access = job("", _ -> false).getPackages();
    assertThat(
            PackageUrl.of(access.getRegistriesList(), HttpUrl.parse(ORIGIN + path).orElseThrow())
                .map(url ->
                    url.label()
                        + (url.immutable() ? " is fixed" : " may change")
                        + (url.below() ? "" : " and beside"))
                .orElse("none"))
        .isEqualTo(meaning);
  }

  @Test
  void thePublicRegistriesAreServedOnlyIfTheyAreOpen() {
    assertThat(job("", _ -> false).getPackages().getRegistriesList())
        .extracting(PackageRegistry::getOrigin)
        .containsOnly(ORIGIN + ":443");
    assertThat(job("", _ -> true).getPackages().getRegistriesList())
        .filteredOn(registry -> !registry.getOrigin().startsWith(ORIGIN))
        .extracting(PackageRegistry::getEcosystemValue)
        .containsOnly(1, 2, 3, 4);
  }

  @Test
  void anAgentCannotReadACredentialAndAForkCannotUseOne() {
    Assignment whole = job("the-token", _ -> false);
    Assignment sent = AssignedSecrets.forAgent(whole);
    Assignment fork = AssignedSecrets.withheld(sent);

    assertThat(AssignedSecrets.all(whole)).contains("the-token");
    assertThat(new String(sent.toByteArray(), ISO_8859_1)).doesNotContain("the-token");
    assertThat(GRANTS.open(sent.getPackages().getGrantWithSecrets()).orElseThrow().getRegistries(0))
        .returns("Bearer the-token", PackageRegistry::getAuthorization);
    assertThat(new PackageGrants("another").open(sent.getPackages().getGrantWithSecrets()))
        .isEmpty();
    assertThat(fork.getPackages().getGrantWithSecrets()).isEmpty();
    assertThat(GRANTS.open(fork.getPackages().getGrant()).orElseThrow().getRegistriesList())
        .allMatch(registry -> registry.getAuthorization().isEmpty());

    Assignment open = AssignedSecrets.forAgent(job("", _ -> false));
    assertThat(AssignedSecrets.withheld(open)).isEqualTo(open);
  }
}
