package dev.postern.gateway.repositories;

import com.google.common.collect.Sets;
import dev.postern.document.InvalidInputException;
import dev.postern.proto.Settings;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.Variables;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * New settings for a repository, and variables to add and to remove, which take effect together.
 */
public record RepositoryChange(Repository wanted, Variables added, Set<String> removed) {
  static RepositoryChange to(Repository wanted) {
    return new RepositoryChange(wanted, Variables.getDefaultInstance(), Set.of());
  }

  static boolean has(Repository repository, String variable) {
    return repository.getSecretsList().contains(variable)
        || repository.getSettings().containsEnv(variable);
  }

  /** The variables of {@code stored} whose values this would replace or remove. */
  public Set<String> overwrites(Repository stored) {
    Set<String> names = new TreeSet<>(removed);
    names.addAll(added.getEnvMap().keySet());
    names.addAll(added.getSecretsMap().keySet());
    names.addAll(LoginSecrets.split(wanted.getSettings()).secrets().keySet());
    names.removeIf(name -> !has(stored, name));
    return names;
  }

  /** The settings, and all of the secrets, once this is done to those that are stored. */
  LoginSecrets.Split over(Settings before, Map<String, String> stored) {
    LoginSecrets.Split split = LoginSecrets.split(wanted.getSettings());
    Set<String> given = Sets.union(added.getEnvMap().keySet(), added.getSecretsMap().keySet());
    for (String name : given) {
      if (split.secrets().containsKey(name) || removed.contains(name)) {
        throw new InvalidInputException(name + " would be changed in two ways; choose one");
      }
    }
    Settings.Builder builder = split.settings().toBuilder();
    Sets.union(removed, added.getSecretsMap().keySet()).forEach(builder::removeEnv);
    Settings settings = builder.putAllEnv(added.getEnvMap()).build();
    requireUnused(settings);

    Map<String, String> secrets = new TreeMap<>(stored);
    Set<String> orphaned = new HashSet<>(LoginSecrets.madeFor(before));
    // A command may use one as the shell's variable, so any mention keeps it.
    orphaned.removeAll(LoginSecrets.mentionedIn(settings));
    secrets.keySet().removeAll(orphaned);
    secrets.keySet().removeAll(removed);
    secrets.keySet().removeAll(added.getEnvMap().keySet());
    secrets.putAll(split.secrets());
    secrets.putAll(added.getSecretsMap());
    return new LoginSecrets.Split(settings, secrets);
  }

  private void requireUnused(Settings settings) {
    LoginSecrets.usedBy(settings)
        .forEach((key, name) -> {
          if (removed.contains(name)) {
            throw new InvalidInputException(
                "the setting " + key + " uses " + name + "; turn that off or change it first");
          }
        });
  }

  /** The generated form would print passwords. */
  @Override
  public String toString() {
    return "Change[" + wanted.getName() + "]";
  }
}
