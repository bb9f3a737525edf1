package dev.postern.agent.browser.access;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a job's steps and logins may read, and where they may go.
 *
 * @param logins by user; any other user's login has the variables of the steps
 * @param otherOrigins those that the profile lists
 * @param servicePorts of the project's own services, to which its pages may lead
 * @param closedFiles present if the steps may not read the checkout
 */
public record StepAccess(
    Variables steps,
    Map<String, Variables> logins,
    boolean anyOrigin,
    List<String> otherOrigins,
    List<Integer> servicePorts,
    Optional<CheckoutFiles> closedFiles) {
  /** No variable and no other origin. */
  public static final StepAccess NONE =
      new StepAccess(
          new Variables(Map.of(), ""), Map.of(), false, List.of(), List.of(), Optional.empty());

  public Variables ofLogin(String user) {
    return logins.getOrDefault(user, steps);
  }
}
