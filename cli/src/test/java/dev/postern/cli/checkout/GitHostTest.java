package dev.postern.cli.checkout;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.agent.checkout.Checkout;
import dev.postern.agent.checkout.Sleeper;
import dev.postern.agent.context.SandboxContext;
import dev.postern.agent.context.SandboxKind;
import dev.postern.agent.journal.PhaseLog;
import dev.postern.agent.network.Network;
import dev.postern.controller.admission.Assignments;
import dev.postern.controller.admission.EgressGrants;
import dev.postern.controller.admission.Profile;
import dev.postern.document.Labels;
import dev.postern.egress.EgressProxy;
import dev.postern.egress.LoopbackProxy;
import dev.postern.proto.ArtifactKind;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Source;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.agent.Egress;
import dev.postern.proto.egress.Grant;
import dev.postern.support.Programs;
import dev.postern.support.config.Section;
import dev.postern.support.job.JobFailure;
import dev.postern.support.network.Grants;
import dev.postern.support.pki.CertificateAuthority;
import dev.postern.support.pki.Pem;
import dev.postern.support.sandbox.SandboxLayout;
import dev.postern.support.storage.Directories;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A profile's grants, the egress proxy and the agent's git and Git LFS, against a git host. */
class GitHostTest {
  private final CertificateAuthority controller =
      CertificateAuthority.create("controller", InstantSource.system());
  private final GitSource.Builder source = GitSource.newBuilder();

  @TempDir Path directory;
  private FakeGitHost host;
  private EgressProxy proxy;
  private String token = FakeGitHost.TOKEN;
  private String lfsHosts = "";
  private Duration waited = Duration.ZERO;
  private Sleeper afterPause = _ -> {};

  @BeforeEach
  void start() throws Exception {
    host = new FakeGitHost(directory);
    proxy =
        LoopbackProxy.start(
            Files.writeString(directory.resolve("ca.pem"), Pem.of(controller.certificate())));
    source.setUrl(url("git.test", "app"));
    sh("app", "echo 1 >f; commit");
  }

  @AfterEach
  void stop() throws IOException {
    proxy.close();
    host.close();
  }

  private String url(String name, String path) {
    return "http://" + host.address(name) + "/" + path;
  }

  @CanIgnoreReturnValue
  private String sh(String repository, String script) throws IOException, InterruptedException {
    return Shell.run(directory.resolve(repository), script);
  }

  private Path target(String file) {
    return directory.resolve("sandbox/source", file);
  }

  private Profile profile(String text) {
    return Profile.from("p", Section.parse("runner.conf", text, directory), directory, List.of());
  }

  @CanIgnoreReturnValue
  private Network checkOut() throws Exception {
    Profile profile =
        profile(
            """
            repositories = ["%s", "%s"]
            git { token.env = TOKEN, %s }
            dns.aliases { "git.test" = "127.0.0.1", "storage.test" = "127.0.0.1", "other.test" = "127.0.0.1", "public.test" = "127.0.0.1" }
            """
                .formatted(url("git.test", "app*"), url("git.test", "lib/*"), lfsHosts));
    Grant application =
        EgressGrants.forApplication(profile, "test", Instant.now().plusSeconds(600));
    Grant checkout = EgressGrants.forCheckout(profile, application, source.getUrl());
    JobSpec job = JobSpec.newBuilder().setSource(Source.newBuilder().setGit(source)).build();
    Assignment assignment =
        Assignments.of(job, profile, Map.of("TOKEN", token)).toBuilder()
            .setEgress(
                Egress.newBuilder()
                    .setProxy("127.0.0.1:" + proxy.port())
                    .setGrant(Grants.sign(application, controller.keys().getPrivate()))
                    .setCheckoutGrant(Grants.sign(checkout, controller.keys().getPrivate())))
            .build();
    Path sandbox = directory.resolve("sandbox");
    Directories.delete(sandbox);
    var context =
        new SandboxContext(
            "test",
            SandboxKind.PROCESS,
            new SandboxLayout(sandbox),
            Map.of("PATH", System.getenv("PATH"), "HOME", directory.toString()));
    Network network = Network.open(context, assignment, _ -> {});
    waited = Duration.ZERO;
    var _ =
        new Checkout(
                context,
                assignment,
                network,
                new PhaseLog(directory.resolve("log"), ArtifactKind.ARTIFACT_KIND_LOG, 1 << 20),
                pause -> {
                  waited = waited.plus(pause);
                  afterPause.sleep(pause);
                })
            .into(Files.createDirectories(target("")));
    return network;
  }

  /** Its class and message. */
  private String failure() {
    JobFailure failure = catchThrowableOfType(JobFailure.class, this::checkOut);
    assertThat(failure).as("the checkout's failure").isNotNull();
    assertThat(waited).isLessThanOrEqualTo(Duration.ofSeconds(10));
    assertThat(failure.getMessage()).doesNotContain(token);
    return Labels.of(failure.failureClass()) + ": " + failure.getMessage();
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403, 404, 429, 500, 503})
  void aHostThatRefusesTwiceStillGivesTheCommit(int status) throws Exception {
    host.fail("/info/refs", nCopies(2, status));
    checkOut();
    assertThat(target("f")).hasContent("1");
  }

  @Test
  void whatIsReallyWrongFailsSoonWithItsOwnClass() throws Exception {
    checkOut();
    assertThat(waited).isZero();
    source.setRef("absent");
    assertThat(failure()).startsWith("commit-not-found");
    assertThat(waited).isZero();
    source.setRef("refs/pull/9/head");
    assertThat(failure()).startsWith("commit-not-found");
    source.setRef("main").setCommit("1".repeat(40));
    assertThat(failure()).startsWith("commit-not-on-ref");
    source.setUrl(url("git.test", "app-absent"));
    assertThat(failure()).startsWith("repository-not-found");
    token = "another-token";
    assertThat(failure()).startsWith("git-access-denied");
  }

  @Test
  void aRepositorysNameIsNotTakenForGitsComplaint() throws Exception {
    sh("app-certificates", "echo 1 >f; commit");
    source.setUrl(url("git.test", "app-certificates"));
    host.fail("/info/refs", List.of(503));
    checkOut();
    assertThat(target("f")).exists();
  }

  @ParameterizedTest
  @CsvSource({"missing, true", "missing, false", "old, true"})
  void aRefThatIsFiveSecondsLateStillGivesTheCommit(String atFirst, boolean named)
      throws Exception {
    if (atFirst.equals("old")) {
      sh("app", "git update-ref refs/pull/1/head HEAD");
    }
    String head = sh("app", "git checkout -q --detach; echo 2 >f; commit; git rev-parse HEAD");
    source.setRef("refs/pull/1/head").setCommit(named ? head : "");
    afterPause =
        _ -> {
          if (waited.toSeconds() >= 5) {
            assertThatCode(() -> sh("app", "git update-ref refs/pull/1/head HEAD"))
                .doesNotThrowAnyException();
          }
        };
    checkOut();
    assertThat(target("f")).hasContent("2");
  }

  private void addLfsFile() throws Exception {
    assumeTrue(Programs.find("git-lfs", System.getenv()).isPresent(), "git-lfs is not installed");
    sh("app", "git lfs install --local; git lfs track '*.bin'; echo large >model.bin; commit");
    openForLfs("storage.test");
  }

  private void openForLfs(String... names) {
    lfsHosts =
        "lfsHosts = " + Stream.of(names).map(name -> '"' + host.address(name) + '"').toList();
  }

  @Test
  void anLfsHostIsOpenForTheCheckoutAndClosedAfter() throws Exception {
    addLfsFile();
    Network network = checkOut();

    assertThat(target("model.bin")).hasContent("large");
    assertThat(sh("sandbox/source", "git status --short")).isEmpty();
    assertThat(host.authorized).allMatch(request -> request.startsWith("git.test/app"));
    String id = sh("app", "git lfs ls-files --long").substring(0, 64);
    var download =
        HttpRequest.newBuilder(URI.create(url("storage.test", "download/" + id))).build();
    try (var client = network.httpClient()) {
      assertThat(client.send(download, HttpResponse.BodyHandlers.ofString()).body())
          .isEqualTo("large\n");
      network.endCheckout(Assignment.getDefaultInstance());
      assertThat(client.send(download, HttpResponse.BodyHandlers.ofString()).body())
          .contains("is not in egress.hosts");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "https://github.com/shop/*, github.com:443",
    "git@github.com:shop/*, github.com:22 github.com:443"
  })
  void gitHubsLfsHostsNeedNoListing(String pattern, String servers) {
    Profile profile = profile("repositories = [\"" + pattern + "\"]");
    Grant application = EgressGrants.forApplication(profile, "test", Instant.EPOCH);
    assertThat(application.getHostsList()).isEmpty();
    assertThat(EgressGrants.forCheckout(profile, application, "").getHostsList())
        .containsAll(List.of(servers.split(" ", -1)))
        .contains("github-cloud.githubusercontent.com:443", "github-cloud.s3.amazonaws.com:443");
  }

  @Test
  void onlyAnLfsFileThatWasNeverPushedIsTheBranchsFault() throws Exception {
    addLfsFile();
    lfsHosts = "";
    assertThat(failure()).startsWith("host-blocked").contains("model.bin", "git.lfsHosts");
    openForLfs("storage.test");
    host.fail("/objects/batch", nCopies(1000, 503));
    assertThat(failure()).startsWith("repository-unreachable");
    host.fail("/objects/batch", nCopies(1000, 401));
    assertThat(failure()).startsWith("git-access-denied");
    host.fail("/objects/batch", List.of(401, 404));
    checkOut();
    assertThat(target("model.bin")).hasContent("large");
    Directories.delete(directory.resolve("app/.git/lfs/objects"));
    assertThat(failure()).startsWith("lfs-failed").contains("model.bin");
  }

  private void setLfsUrl(String key, String url) throws Exception {
    sh("app", "rm -f .lfsconfig; git config -f .lfsconfig " + key + " " + url + "; commit");
  }

  @Test
  void aBranchsLfsconfigOpensNoHostAndMovesNoToken() throws Exception {
    addLfsFile();
    setLfsUrl("lfs.url", url("other.test", "app.git/info/lfs"));
    assertThat(failure()).startsWith("host-blocked");
    openForLfs("storage.test", "other.test", "public.test");
    assertThat(failure()).startsWith("git-access-denied");
    setLfsUrl("remote.origin.lfsurl", url("git.test", "private.git/info/lfs"));
    assertThat(failure()).startsWith("lfs-failed").contains("does not admit");

    sh("app", "mv .lfsconfig linked; ln -s linked .lfsconfig; commit");
    checkOut();
    setLfsUrl("include.path", "linked");
    checkOut();
    assertThat(host.authorized).allMatch(request -> request.startsWith("git.test/app"));

    setLfsUrl("lfs.url", url("git.test", "lib/assets.git/info/lfs"));
    checkOut();
    assertThat(host.authorized).contains("git.test/lib/assets.git/info/lfs/objects/batch");
    setLfsUrl("lfs.url", url("public.test", "assets"));
    host.fail("/info/lfs", nCopies(1000, 500));
    checkOut();
    assertThat(target("model.bin")).hasContent("large");
  }

  private void addSubmodule(String parent, String repository, String url) throws Exception {
    String commit = sh(repository, "echo " + repository + " >f; commit; git rev-parse HEAD");
    sh(
        parent,
        """
        [ -d .git ] || git init -q -b main
        git config -f .gitmodules submodule.a.path a; git config -f .gitmodules submodule.a.url '%s'
        mkdir -p a; git update-index --add --cacheinfo 160000,%s,a; commit
        """
            .formatted(url, commit));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git@git.test:lib/ui.git",
        "git.test:lib/ui",
        "ssh://git@GIT.test:2222/lib/ui.git",
        "git+ssh://git@git.test/lib/ui",
        "git://git.test/lib/ui",
        "http://someone@ADDRESS/lib/ui",
        "../lib/ui.git"
      })
  void aSubmoduleOnTheSameHostIsFetchedByToken(String url) throws Exception {
    addSubmodule("lib/ui", "lib/icons", "../icons");
    addSubmodule("app", "lib/ui", url.replace("ADDRESS", host.address("git.test")));
    checkOut();
    assertThat(target("a/f")).hasContent("lib/ui");
    assertThat(target("a/a/f")).hasContent("lib/icons");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "git@git.test:private",
        "git@git.test:lib/../private",
        "git@other.test:lib/ui",
        "../private"
      })
  void aSubmoduleThatIsNotAdmittedIsNeverAskedFor(String url) throws Exception {
    addSubmodule("app", "private", url);
    assertThat(failure()).startsWith("submodule-failed");
    assertThat(host.authorized).allMatch(request -> request.startsWith("git.test/app"));
  }

  @Test
  void aHostsFaultInASubmoduleIsNotTheBranchs() throws Exception {
    addSubmodule("app", "lib/ui", "../lib/ui");
    host.fail("/lib/ui", nCopies(1000, 502));
    assertThat(failure()).startsWith("repository-unreachable").contains("the submodule a");
    host.fail("/lib/ui", nCopies(1000, 403));
    assertThat(failure()).startsWith("git-access-denied");
    host.fail("/lib/ui", nCopies(1000, 404));
    assertThat(failure()).startsWith("submodule-failed");
  }
}
