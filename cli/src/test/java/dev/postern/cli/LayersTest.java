package dev.postern.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.postern.controller.release.Approvals;
import dev.postern.controller.release.ReleaseGate;
import dev.postern.proto.tunnel.Event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines that docs/architecture.md draws. */
class LayersTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importPackages(
              "dev.postern.support",
              "dev.postern.gateway",
              "dev.postern.controller",
              "dev.postern.egress",
              "dev.postern.agent");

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
