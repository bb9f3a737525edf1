package dev.postern.cli;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.postern.controller.release.Approvals;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.controller.sandbox.Lease;
import dev.postern.controller.sandbox.SandboxDriver;
import dev.postern.controller.sandbox.SandboxRegistry;
import dev.postern.proto.JobSpec;
import dev.postern.proto.agent.Assignment;
import dev.postern.proto.tunnel.Event;
import dev.postern.support.network.HttpClientFactory;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The lines that docs/architecture.md draws. */
class LayersTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(
              "dev.postern.cli",
              "dev.postern.support",
              "dev.postern.gateway",
              "dev.postern.controller",
              "dev.postern.egress",
              "dev.postern.agent");

  @Test
  void noPackagesFormACycle() {
    slices().matching("dev.postern.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"controller", "agent", "agent.browser", "gateway", "cli", "support"})
  void aPackageImportsOnlyThoseBelowItInThePicture(String module) throws IOException {
    Map<String, Integer> depths = depthsInThePicture(module);
    Set<String> seen = new HashSet<>();
    Set<String> violations = new TreeSet<>();
    for (JavaClass source : CLASSES) {
      layerOf(source, module, depths)
          .ifPresent(from -> {
            seen.add(from);
            for (Dependency use : source.getDirectDependenciesFromSelf()) {
              layerOf(use.getTargetClass().getBaseComponentType(), module, depths)
                  .filter(to -> !to.equals(from) && depths.get(to) <= depths.get(from))
                  .ifPresent(_ ->
                      violations.add(source.getName() + " uses " + use.getTargetClass().getName()));
            }
          });
    }

    assertThat(violations).isEmpty();
    assertThat(seen).containsExactlyInAnyOrderElementsOf(depths.keySet());
  }

  /** Each package of a column, with the number of layers above it. */
  private static Map<String, Integer> depthsInThePicture(String module) throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("postern.checkout"), "docs/architecture.md"));
    List<List<String>> rows =
        page.substring(page.indexOf("## Layers"), page.indexOf("## Decisions"))
            .lines()
            .filter(line -> line.startsWith("|"))
            .map(Splitter.on('|').trimResults()::splitToList)
            .toList();
    int column = rows.getFirst().indexOf(module);
    Map<String, Integer> depths = new HashMap<>();
    int depth = 0;
    for (List<String> row : rows.subList(1, rows.size())) {
      for (String name : Splitter.on(',').trimResults().omitEmptyStrings().split(row.get(column))) {
        depths.put(name, depth);
      }
      depth += row.get(column).endsWith(",") ? 0 : 1;
    }
    return depths;
  }

  /** Empty for a class of another module. The browser's packages are one layer of the agent. */
  private static Optional<String> layerOf(
      JavaClass type, String module, Map<String, Integer> depths) {
    String root = "dev.postern." + module;
    if (!(type.getPackageName() + ".").startsWith(root + ".")) {
      return Optional.empty();
    }
    String name =
        type.getPackageName().equals(root)
            ? "(root)"
            : type.getPackageName().substring(root.length() + 1);
    String layer = name.startsWith("browser.") ? "browser" : name;
    assertThat(depths).as("the picture's column for %s", module).containsKey(layer);
    return Optional.of(layer);
  }

  @ParameterizedTest
  @CsvSource({
    "dev.postern.support.., dev.postern.gateway.. dev.postern.controller.. dev.postern.agent..",
    "dev.postern.gateway.., dev.postern.controller.. dev.postern.agent.. dev.postern.proto.agent.. dev.postern.proto.state..",
    "dev.postern.controller.., dev.postern.gateway.. dev.postern.agent.. com.microsoft.playwright..",
    "dev.postern.agent.., dev.postern.gateway.. dev.postern.controller.. io.fabric8.. com.typesafe.. dev.postern.support.config.. dev.postern.proto.tunnel..",
    "dev.postern.egress.., dev.postern.gateway.. dev.postern.controller.. dev.postern.agent.. io.fabric8..",
    "dev.postern.controller.tunnel.., dev.postern.proto.agent.. dev.postern.proto.state.. dev.postern.controller.sandbox.. dev.postern.controller.console.. dev.postern.proto.console.."
  })
  void aPartNeverUsesThese(String part, String forbidden) {
    noClasses()
        .that()
        .resideInAPackage(part)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(forbidden.split(" "))
        .check(CLASSES);
  }

  @Test
  void onlyTheGateBuildsEventsAndOnlyTheTunnelCallsTheGateway() {
    noClasses()
        .that()
        .resideInAPackage("dev.postern.controller..")
        .and()
        .resideOutsideOfPackage("..release..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(Event.Builder.class)
        .check(CLASSES);
    noClasses()
        .that()
        .resideInAPackage("dev.postern.controller..")
        .and()
        .resideOutsideOfPackage("..tunnel..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*(Tunnel|Enrolment)ServiceGrpc.*")
        .check(CLASSES);
  }

  @Test
  void onlyTheRegistryCreatesAndRemovesSandboxes() {
    methods()
        .that()
        .areDeclaredIn(SandboxDriver.class)
        .and()
        .haveNameMatching("create|remove")
        .should()
        .onlyBeCalled()
        .byClassesThat()
        .belongToAnyOf(SandboxRegistry.class, Lease.class)
        .check(CLASSES);
  }

  @Test
  void onlyThePlanAndTheChoiceOfATaskAskForAJobsKind() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.postern.controller..", "dev.postern.agent..")
        .and()
        .haveNameNotMatching(".*\\.(plan\\.JobPlan|tasks\\.Task)")
        .should()
        .callMethod(JobSpec.class, "hasFix")
        .orShould()
        .callMethod(JobSpec.class, "hasSession")
        .orShould()
        .callMethod(Assignment.class, "hasRepair")
        .orShould()
        .callMethod(Assignment.class, "hasSession")
        .check(CLASSES);
  }

  @Test
  void theStateMachineHasNoClockThreadOrFile() {
    noClasses()
        .that()
        .resideInAPackage("..controller.lifecycle")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.nio..",
            "java.net..",
            "java.util.concurrent..",
            "io.grpc..",
            "org.slf4j..",
            "..support.storage..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, Thread.class, InstantSource.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CLASSES);
  }

  @Test
  void onlyTheFactoryMakesHttpClients() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(HttpClientFactory.class)
        .should()
        .callMethod(HttpClient.class, "newBuilder")
        .orShould()
        .callMethod(HttpClient.class, "newHttpClient")
        .orShould()
        .callMethodWhere(target(name("openConnection")))
        .check(CLASSES);
  }

  @Test
  void onlyTheConsoleReadsWhatIsHeld() {
    methods()
        .that()
        .areDeclaredIn(ReleaseGate.class)
        .and()
        .haveName("preview")
        .should()
        .onlyBeCalled()
        .byClassesThat()
        .resideInAPackage("..console..")
        .check(CLASSES);
  }

  @Test
  void onlyTheConsoleCanApprove() {
    methods()
        .that()
        .areDeclaredIn(Approvals.class)
        .and()
        .haveName("decide")
        .should()
        .onlyBeCalled()
        .byClassesThat()
        .resideInAnyPackage("..console..", "..release..")
        .check(CLASSES);
  }
}
