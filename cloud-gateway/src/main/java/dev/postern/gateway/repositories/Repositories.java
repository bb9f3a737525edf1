package dev.postern.gateway.repositories;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSortedMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Names;
import dev.postern.gateway.access.Tenants;
import dev.postern.proto.GitSource;
import dev.postern.proto.JobSpec;
import dev.postern.proto.Settings;
import dev.postern.proto.Source;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.SubmitJobRequest;
import dev.postern.proto.api.Variables;
import dev.postern.support.Ids;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.SpecRules;
import dev.postern.support.storage.Digests;
import dev.postern.support.storage.SecretBox;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Repository settings. A secret's value leaves only in a job's spec. */
public record Repositories(Database database, SecretBox box, Tenants tenants) {
  private static final int MAX_PER_TENANT = 5000;

  /** The etag of a repository that does not exist. */
  public static final String ABSENT = "none";

  /** Makes the repository, or replaces its settings, unless {@code wanted} has an old etag. */
  @CanIgnoreReturnValue
  public Repository put(String tenant, String name, Repository wanted) {
    return locked(
        tenant,
        () -> {
          Optional<Repository> stored = find(tenant, name);
          if (stored.filter(same -> settingsOf(same).equals(settingsOf(wanted))).isPresent()) {
            return stored.get();
          }
          if (!wanted.getEtag().isEmpty()
              && !wanted.getEtag().equals(stored.map(Repository::getEtag).orElse(ABSENT))) {
            throw Statuses.failedPrecondition(
                "the repository "
                    + (stored.isPresent() ? "has changed" : "has been deleted")
                    + " since these settings were read; read it again, and make your change anew");
          }
          return apply(tenant, name, RepositoryChange.to(wanted), Ids.next());
        });
  }

  private static Repository settingsOf(Repository repository) {
    return repository.toBuilder()
        .clearName()
        .clearSecrets()
        .clearEtag()
        .setSettings(repository.getSettings())
        .build();
  }

  @CanIgnoreReturnValue
  public Repository addVariables(String tenant, String name, Variables added) {
    return locked(
        tenant,
        () ->
            apply(
                tenant,
                name,
                new RepositoryChange(get(tenant, name), added, Set.of()),
                Ids.next()));
  }

  public void removeVariable(String tenant, String name, String variable) {
    locked(
        tenant,
        () -> {
          Repository stored = get(tenant, name);
          if (!RepositoryChange.has(stored, variable)) {
            throw Statuses.notFound("the repository has no such variable");
          }
          return apply(
              tenant,
              name,
              new RepositoryChange(stored, Variables.getDefaultInstance(), Set.of(variable)),
              Ids.next());
        });
  }

  /** One transaction, in which nobody else changes a repository of the tenant, on any replica. */
  @CanIgnoreReturnValue
  public <T> T locked(String tenant, Supplier<T> work) {
    return database.transaction(_ -> {
      tenants.lock(tenant);
      return work.get();
    });
  }

  /** Only inside {@link #locked}. The repository gets {@code etag} as its own. */
  @CanIgnoreReturnValue
  public Repository apply(String tenant, String name, RepositoryChange change, String etag) {
    if (!Names.isValid(name)) {
      throw new InvalidInputException("name " + Names.RULE);
    }
    LoginSecrets.Split after =
        change.over(
            find(tenant, name).map(Repository::getSettings).orElse(Settings.getDefaultInstance()),
            secrets(tenant, name));
    return store(
        tenant,
        change.wanted().toBuilder()
            .setName(name)
            .setEtag(etag)
            .setSettings(after.settings())
            .build(),
        after.secrets());
  }

  @CanIgnoreReturnValue
  private Repository store(String tenant, Repository repository, Map<String, String> secrets) {
    check(repository, secrets);
    String name = repository.getName();
    byUrl(tenant, repository.getUrl())
        .filter(other -> !other.getName().equals(name))
        .ifPresent(other -> {
          throw Statuses.alreadyExists(
              "the repository " + other.getName() + " already has this url");
        });
    database.write(handle -> {
      handle.execute(
          "INSERT INTO repositories (tenant, name, url, pool, address, settings) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (tenant, name)"
              + " DO UPDATE SET url = excluded.url, pool = excluded.pool, address = excluded.address, settings = excluded.settings",
          tenant,
          name,
          repository.getUrl(),
          repository.getPool(),
          address(repository.getUrl()),
          repository.toBuilder().clearSecrets().build().toByteArray());
      if (database
              .select("SELECT count(*) FROM repositories WHERE tenant = ?", tenant)
              .one(Integer.class)
          > MAX_PER_TENANT) {
        throw Statuses.exhausted("a tenant may have " + MAX_PER_TENANT + " repositories");
      }
      handle.execute(
          "DELETE FROM repository_secrets WHERE tenant = ? AND repository = ?", tenant, name);
      secrets.forEach((variable, value) ->
          handle.execute(
              "INSERT INTO repository_secrets (tenant, repository, name, sealed) VALUES (?, ?, ?, ?)",
              tenant,
              name,
              variable,
              box.seal(value.getBytes(UTF_8), owner(tenant, name, variable))));
    });
    return get(tenant, name);
  }

  /** Refuses settings that would not make a valid job. */
  private static void check(Repository repository, Map<String, String> secrets) {
    if (!repository.getPool().isEmpty() && !Names.isValid(repository.getPool())) {
      throw new InvalidInputException("pool " + Names.RULE);
    }
    SpecRules.check(
            JobSpec.newBuilder()
                .setSource(
                    Source.newBuilder().setGit(GitSource.newBuilder().setUrl(repository.getUrl())))
                .setSettings(repository.getSettings())
                .putAllSecrets(secrets)
                .build())
        .ifPresent(violation -> {
          throw new InvalidInputException(
              violation.describe().replaceFirst("^(source\\.git|settings)\\.", ""));
        });
    for (String variable : secrets.keySet()) {
      if (repository.getSettings().containsEnv(variable)) {
        throw new InvalidInputException(
            "env." + variable + " is also a secret; remove one of the two");
      }
    }
    ProjectFile.filesOf(repository.getSettings()).stream()
        .findFirst()
        .ifPresent(file -> {
          throw new InvalidInputException(
              "requirements names the file "
                  + file
                  + ", and the gateway keeps no files; put that requirement in postern.yaml");
        });
  }

  public Repository get(String tenant, String name) {
    return find(tenant, name).orElseThrow(() -> Statuses.notFound("there is no such repository"));
  }

  public Optional<Repository> find(String tenant, String name) {
    return Optional.of(name)
        .filter(Names::isValid)
        .flatMap(_ -> one("name = ?", tenant, name))
        .map(found ->
            found.toBuilder()
                .addAllSecrets(sealed(tenant, name).keySet())
                // One that was stored before there were etags has none until it changes.
                .setEtag(found.getEtag().isEmpty() ? "0" : found.getEtag())
                .build());
  }

  public Repository readBy(Caller caller, String name) {
    return find(caller.tenant(), name)
        .filter(caller::mayReadSettingsOf)
        .orElseThrow(() -> Statuses.notFound("there is no such repository"));
  }

  /** Without their settings. */
  public List<Repository> readableBy(Caller caller) {
    return of(caller.tenant()).stream().filter(caller::mayReadSettingsOf).toList();
  }

  private List<Repository> of(String tenant) {
    return database
        .select("SELECT name, url, pool FROM repositories WHERE tenant = ? ORDER BY name", tenant)
        .list((row, _) ->
            Repository.newBuilder()
                .setName(row.getString(1))
                .setUrl(row.getString(2))
                .setPool(row.getString(3))
                .build());
  }

  public void delete(String tenant, String name) {
    locked(
        tenant,
        () ->
            database.update(
                "DELETE FROM repositories WHERE tenant = ? AND name = ?",
                tenant,
                get(tenant, name).getName()));
  }

  /** Uses the repository's settings as the request's defaults. An upload gets none. */
  public SubmitJobRequest applyTo(Caller caller, SubmitJobRequest request) {
    String tenant = caller.tenant();
    JobSpec own = request.getSpec();
    return Optional.of(own.getSource())
        .filter(Source::hasGit)
        .flatMap(source -> byUrl(tenant, source.getGit().getUrl()))
        .map(repository -> {
          caller.requireSettingsOf(repository);
          Map<String, String> secrets =
              request.getWithoutStoredSecrets()
                  ? new TreeMap<>()
                  : secrets(tenant, repository.getName());
          secrets.keySet().removeAll(own.getSettings().getEnvMap().keySet());
          secrets.putAll(own.getSecretsMap());
          return request.toBuilder()
              .setPool(request.getPool().isEmpty() ? repository.getPool() : request.getPool())
              .setSpec(
                  own.toBuilder()
                      .setSettings(ProjectFile.overlay(repository.getSettings(), own.getSettings()))
                      .putAllSecrets(secrets))
              .build();
        })
        .orElse(request);
  }

  private Optional<Repository> byUrl(String tenant, String url) {
    return one("address = ?", tenant, address(url));
  }

  private Optional<Repository> one(
      @CompileTimeConstant String condition, String tenant, String value) {
    return database
        .select(
            "SELECT settings FROM repositories WHERE tenant = ? AND " + condition, tenant, value)
        .find(byte[].class)
        .map(stored -> Database.decode(Repository.parser(), stored));
  }

  private Map<String, String> secrets(String tenant, String name) {
    Map<String, String> secrets = new TreeMap<>();
    sealed(tenant, name)
        .forEach((variable, sealed) ->
            secrets.put(
                variable, new String(box.open(sealed, owner(tenant, name, variable)), UTF_8)));
    return secrets;
  }

  private Map<String, byte[]> sealed(String tenant, String name) {
    return ImmutableSortedMap.copyOf(
        database
            .select(
                "SELECT name, sealed FROM repository_secrets WHERE tenant = ? AND repository = ?",
                tenant,
                name)
            .list((row, _) -> Map.entry(row.getString(1), row.getBytes(2))));
  }

  private static String owner(String tenant, String name, String variable) {
    return String.join("/", tenant, name, variable);
  }

  private static String address(String url) {
    return Digests.of(RepositoryUrl.parse(url).toString());
  }
}
