package dev.postern.controller.identity;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.postern.support.config.Section;
import dev.postern.support.job.RepositoryPattern;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What groups may do. A Kubernetes identity gets its permissions from RBAC, and only the reader's
 * role from here.
 *
 * @param permissions by group
 * @param readable by group, the repositories whose reports its members may read
 */
public record Roles(
    ImmutableSetMultimap<String, Permission> permissions,
    ImmutableSetMultimap<String, RepositoryPattern> readable) {
  public static final Roles NONE = new Roles(ImmutableSetMultimap.of(), ImmutableSetMultimap.of());

  private static final Map<String, Set<Permission>> BY_ROLE =
      Map.of(
          "approvers",
          Set.of(Permission.READ, Permission.DECIDE),
          "auditors",
          Set.of(Permission.AUDIT),
          "operators",
          Set.of(
              Permission.STATUS,
              Permission.DIAGNOSE,
              Permission.FREEZE,
              Permission.THAW,
              Permission.DRAIN,
              Permission.DECOMMISSION));

  public static Roles from(Section section) {
    section.only("approvers", "auditors", "operators", "readers");
    var permissions = ImmutableSetMultimap.<String, Permission>builder();
    BY_ROLE.forEach((role, granted) ->
        section.texts(role).forEach(group -> permissions.putAll(group, granted)));
    var readable = ImmutableSetMultimap.<String, RepositoryPattern>builder();
    for (Section reader : section.sections("readers")) {
      List<RepositoryPattern> repositories =
          reader
              .only("groups", "repositories")
              .parsedList("repositories", RepositoryPattern::parse);
      if (reader.texts("groups").isEmpty() || repositories.isEmpty()) {
        throw section.problem(
            "readers", "must each list groups and repositories; [\"*\"] is every repository");
      }
      reader.texts("groups").forEach(group -> readable.putAll(group, repositories));
    }
    return new Roles(permissions.build(), readable.build());
  }

  public boolean allows(Person person, Permission permission) {
    return groupsOf(person).anyMatch(group -> permissions.containsEntry(group, permission));
  }

  public List<RepositoryPattern> readableBy(Person person) {
    return groupsOf(person).flatMap(group -> readable.get(group).stream()).toList();
  }

  /** The name of the role that has a permission. */
  public static String having(Permission permission) {
    return Iterables.getOnlyElement(
        Maps.filterValues(BY_ROLE, granted -> granted.contains(permission)).keySet());
  }

  private static Stream<String> groupsOf(Person person) {
    return person.groups().stream().flatMap(Set::stream);
  }
}
