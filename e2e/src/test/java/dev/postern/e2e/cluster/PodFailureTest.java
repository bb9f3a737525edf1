package dev.postern.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.postern.e2e.support.Deployment;
import dev.postern.e2e.support.Repo;
import dev.postern.e2e.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each way in which a pod can fail has its own failure class. Each profile that these tests use is
 * named after its fault.
 */
class PodFailureTest extends OnCluster {
  @Test
  void aPodThatCannotStartSaysWhy() throws Exception {
    Map<String, String> expected =
        Map.of(
            "bad-name",
            "image-unavailable: The image Not A Name",
            "too-large",
            "pod-unschedulable: .*Insufficient cpu",
            "no-volume",
            "volume-unavailable: ",
            "no-class",
            "pod-rejected: .*RuntimeClass \"absent\" not found",
            "no-seccomp",
            "container-failed: The browser container.*absent.json");
    Map<String, Shell.Running> reviews = new HashMap<>();
    for (String profile : expected.keySet()) {
      reviews.put(profile, fixture.begin(profile + "/any"));
    }
    for (String profile : expected.keySet()) {
      assertThat(failure(reviews.get(profile)))
          .containsPattern("^provision " + expected.get(profile));
    }
  }

  @Test
  @Tag("long")
  void memoryAndDiskAreNamedAndAnExitCodeAloneIsNot() throws Exception {
    Shell.Running memory =
        fixture.review("small/memory", "setup: node -e 'Buffer.alloc(512 << 20, 1)'");
    Shell.Running control = fixture.review("small/control", "setup: exit 137");
    Shell.Running disk =
        fixture.review("small/disk", "setup: head -c 50M /dev/zero >fill; sleep 600");

    assertThat(failure(memory))
        .isEqualTo("setup out-of-memory: The app container ran out of memory; its limit is 128Mi.");
    assertThat(failure(control))
        .isEqualTo("setup setup-failed: The setup command exited with code 137.");
    assertThat(failure(disk)).startsWith("setup disk-limit").contains("disk limit", "20Mi");
  }

  @Test
  @Tag("long")
  void aJobWaitsVisiblyForQuotaAndFailsAtOnceWithoutTheRight() throws Exception {
    installation.inSandboxes("create", "quota", "one", "--hard=pods=1");
    try {
      Shell.Running first = fixture.review("shop/first", "setup: " + WAIT);
      String pod = podOf(first);
      Shell.Running second = fixture.review("shop/second", "");
      Shell.Running cancelled = fixture.begin("shop/second");
      for (Shell.Running waiting : List.of(second, cancelled)) {
        Shell.eventually()
            .untilAsserted(() ->
                assertThat(waiting.err()).contains("Waiting for room in the namespace's quota"));
      }
      installation.begin("jobs", "cancel", Deployment.awaitPhase(cancelled, "provision")).await();
      assertThat(failure(cancelled)).startsWith("provision cancelled");
      release(pod);
      passed(first);
      passed(second);
    } finally {
      installation.inSandboxes("delete", "quota", "one");
    }
    installation.inSandboxes(
        "patch",
        "role",
        "runner-sandboxes",
        "--type=json",
        "--field-manager=helm",
        "--patch=[{\"op\": \"remove\", \"path\": \"/rules/0/verbs/0\"}]");
    try {
      assertThat(failure(fixture.begin("shop/second")))
          .startsWith("provision kubernetes-forbidden")
          .contains("cannot create resource \"pods\"");
      assertThat(installation.onRunner("", "doctor", "--profile=plain").out())
          .containsPattern("FAILED +rbac +The controller may not create pods");
    } finally {
      installation.inSandboxes(
          "patch",
          "role",
          "runner-sandboxes",
          "--type=json",
          "--field-manager=helm",
          "--patch=[{\"op\": \"add\", \"path\": \"/rules/0/verbs/0\", \"value\": \"create\"}]");
    }
  }

  @Test
  @Tag("long")
  void aMissingTagAndARefusedLoginFailAndAPullThatFailsOnceDoesNot() throws Exception {
    assumeTrue(fixture.cluster instanceof Testbed, "only the testbed has a registry");
    assertThat(failure(fixture.begin("no-tag/any")))
        .containsPattern("provision image-unavailable: The image .*:absent .*not found");
    assertThat(failure(fixture.begin("bad-pull/any")))
        .containsPattern("provision image-unavailable: The image .*(401|authorization failed)");
    Shell.Running review;
    try (AutoCloseable _ = ((Testbed) fixture.cluster).registryDown()) {
      review = fixture.review("flaky/app", "");
      Shell.eventually()
          .untilAsserted(() -> assertThat(review.err()).contains("Waiting for an image"));
    }
    passed(review);
  }

  @Test
  @Tag("long")
  void anInjectedContainerAndALateNetworkDoNoHarm(@TempDir Path out) throws Exception {
    String webhook =
        fixture
            .resource("webhook.yaml")
            .replace(
                "AUTHORITY",
                Base64.getEncoder()
                    .encodeToString(Files.readAllBytes(fixture.network.pki.pem("corp"))));
    Function<Integer, Object[]> proxyPort =
        port ->
            new Object[] {
              "patch",
              "networkpolicy",
              "runner-proxy",
              "--type=json",
              "--field-manager=helm",
              "--patch=[{\"op\": \"replace\", \"path\": \"/spec/ingress/0/ports/0/port\", \"value\": "
                  + port
                  + "}]"
            };
    installation.apply("default", webhook);
    installation.kubectl(proxyPort.apply(1));
    Shell.Running review;
    try {
      review = fixture.review("meshed/app", "", "--out", out);
      String pod = "postern-" + Deployment.awaitPhase(review, "checkout") + "-1";
      assertThat(
              installation.inSandboxes(
                  "get", "pod", pod, "--output=jsonpath={.spec.containers[0].name}"))
          .isEqualTo("mesh");
      Thread.sleep(Duration.ofSeconds(10));
    } finally {
      installation.kubectl(proxyPort.apply(3128));
      installation.run(
          "kubectl", "delete", "mutatingwebhookconfiguration", installation.sandboxNamespace);
    }
    passed(review);
    assertThat(out.resolve("artifacts/checkout.log")).content().contains("Trying again");
  }

  @Test
  @Tag("long")
  void branchNamesThatKubernetesWouldRefuseRunSideBySideOnVolumesOfTheirOwn() throws Exception {
    Repo app = fixture.app("volume/branches", "");
    List<Shell.Running> reviews = new ArrayList<>();
    for (String branch :
        List.of("a".repeat(100) + "b".repeat(20), "a".repeat(100) + "c".repeat(20), "Fix/Ünï_x-")) {
      app.git("branch", branch);
      reviews.add(fixture.begin("volume/branches", "--ref", branch));
    }
    for (Shell.Running review : reviews) {
      passed(review);
    }
    Shell.eventually()
        .untilAsserted(() ->
            assertThat(installation.inSandboxes("get", "persistentvolumeclaims", "--output=name"))
                .isEmpty());
  }

  @Test
  @Tag("long")
  void hugeScreenshotsWorkAndAKilledRendererIsNoFinding(@TempDir Path out) throws Exception {
    String shots = "{ screenshot: { name: huge, fullPage: true } }, ".repeat(10);
    fixture
        .app("shop/huge", "requirements: [{ steps: [" + shots + "] }]")
        .write(
            "index.html",
            "<body style='margin: 0; width: 1920px; height: 15000px; background: linear-gradient(red, blue)'>Tea")
        .commit();
    passed(fixture.begin("shop/huge", "--out", out));
    assertThat(ImageIO.read(out.resolve("artifacts/huge-10.png").toFile()))
        .matches(image -> image.getWidth() == 1920 && image.getHeight() == 15000);

    Shell.Running review = fixture.begin("shop/huge");
    sh(
        "postern-" + Deployment.awaitPhase(review, "review") + "-1",
        "browser",
        "sleep 2; for process in /proc/[0-9]*; do if grep -qs type=rendere[r] $process/cmdline; then kill -9 ${process#/proc/}; fi; done");
    assertThat(failure(review)).startsWith("review browser-crashed");
  }
}
