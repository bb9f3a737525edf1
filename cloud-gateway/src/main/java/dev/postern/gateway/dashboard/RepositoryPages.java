package dev.postern.gateway.dashboard;

import dev.postern.document.InvalidInputException;
import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.access.Tenants;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.gateway.repositories.RepositoryChange;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Repository;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.storage.Digests;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Repository settings and their variables. */
public record RepositoryPages(
    Dashboard dashboard, Repositories repositories, GitHubAccounts accounts, Tenants tenants) {
  private static final String ONE = "/repositories/{name}/settings";
  private static final Repository NONE = Repository.getDefaultInstance();

  public void addTo(RoutesConfig routes) {
    routes.get(
        "/repositories",
        context -> {
          Caller caller = dashboard.require(context);
          dashboard.render(
              context,
              "repositories",
              Map.of(
                  "repositories",
                  repositories.readableBy(caller),
                  "accounts",
                  accounts.of(caller.tenant())));
        });
    routes.get(
        "/repositories/new",
        context -> {
          dashboard.require(context);
          show(context, NONE, untouched(NONE), "");
        });
    routes.post(
        "/repositories/new",
        context -> save(context, WebPages.field(context, "name").strip(), true));
    routes.get(
        ONE,
        context -> {
          Repository stored =
              repositories.readBy(dashboard.require(context), context.pathParam("name"));
          show(context, stored, untouched(stored), "");
        });
    routes.post(ONE, context -> save(context, context.pathParam("name"), false));
    routes.post(
        "/repositories/{name}/delete",
        context -> {
          String tenant = manager(context);
          // The second click of a double one finds nothing, which is what was asked for.
          repositories.locked(
              tenant,
              () -> {
                Optional<Repository> stored = repositories.find(tenant, context.pathParam("name"));
                stored.ifPresent(found -> repositories.delete(tenant, found.getName()));
                return stored;
              });
          context.redirect("/repositories", HttpStatus.SEE_OTHER);
        });
  }

  private String manager(Context context) {
    return dashboard.require(context, Scope.SCOPE_MANAGE).tenant();
  }

  private static SettingsForm untouched(Repository stored) {
    return madeFrom(stored, SettingsForm.of(stored).with(Map.of("secret", "on")));
  }

  /** Says in the form which state of the repository its reader knows. */
  private static SettingsForm madeFrom(Repository stored, SettingsForm form) {
    return form.with(
        Map.of("etag", stored.getEtag(), "seen", SettingsMerge.seen(SettingsForm.of(stored))));
  }

  /** The page is one form, so whichever button is pressed, all that was typed is saved or kept. */
  private void save(Context context, String name, boolean adding) {
    String tenant = manager(context);
    SettingsForm typed = secretFields(context).opened(field -> WebPages.field(context, field));
    if (new VariablesForm(typed).needsReview()) {
      show(context, adding ? NONE : repositories.find(tenant, name).orElse(NONE), typed, "");
      return;
    }
    // The etag identifies a double click's second request. The form's key makes it unguessable.
    String etag = Digests.of(context.formParamMap().toString()).substring(0, 16);
    Dashboard.refusalOf(
            context,
            () ->
                repositories
                    .locked(tenant, () -> store(tenant, name, adding, typed, etag))
                    .ifPresentOrElse(
                        conflict ->
                            show(
                                context.status(HttpStatus.CONFLICT),
                                conflict.stored(),
                                conflict.form(),
                                conflict.message()),
                        () ->
                            context.redirect(
                                "/repositories/" + name + "/settings?saved=" + etag,
                                HttpStatus.SEE_OTHER)))
        .ifPresent(reason ->
            show(
                context,
                adding ? NONE : repositories.find(tenant, name).orElse(NONE),
                typed,
                reason));
  }

  /** What someone else did meanwhile, and the form whose save would replace it. */
  private record Conflict(Repository stored, SettingsForm form, String message) {}

  private Optional<Conflict> store(
      String tenant, String name, boolean adding, SettingsForm typed, String etag) {
    Repository stored = repositories.find(tenant, name).orElse(NONE);
    if (stored.getEtag().equals(etag)) {
      return Optional.empty();
    }
    if (adding != stored.equals(NONE)) {
      throw new InvalidInputException(
          adding
              ? "there is already a repository named " + name
              : "someone deleted this repository, with its variables. You can add it again");
    }
    SettingsMerge merge =
        adding
            ? new SettingsMerge(typed, List.of())
            : SettingsMerge.of(typed.value("seen"), typed, SettingsForm.of(stored));
    VariablesForm variables = new VariablesForm(typed);
    RepositoryChange change =
        new RepositoryChange(merge.form().over(stored), variables.added(), variables.removed());
    List<String> theirs = new ArrayList<>(merge.conflicts());
    // A secret's value is on no page, so only the etag shows that it may be someone's newer one.
    Set<String> overwritten = change.overwrites(stored);
    if (!typed.value("etag").equals(stored.getEtag()) && !overwritten.isEmpty()) {
      theirs.add("may have changed " + String.join(", ", overwritten));
    }
    if (!theirs.isEmpty()) {
      return Optional.of(
          new Conflict(
              stored,
              madeFrom(stored, merge.form()),
              "since you opened this page, someone else "
                  + String.join(", and ", theirs)
                  + ". What you typed is below. Do the same again to replace theirs"));
    }
    repositories.apply(tenant, name, change, etag);
    return Optional.empty();
  }

  private SecretFields secretFields(Context context) {
    return new SecretFields(repositories.box(), dashboard.pageContext(context).formKey());
  }

  private void show(Context context, Repository stored, SettingsForm form, String problem) {
    dashboard.render(
        context,
        "repository",
        Map.of(
            "stored",
            stored,
            "form",
            form,
            "secrets",
            secretFields(context),
            "poolIsKnown",
            stored.getPool().isEmpty()
                || dashboard
                    .pageContext(context)
                    .caller()
                    .filter(caller -> tenants.hasPool(caller.tenant(), stored.getPool()))
                    .isPresent(),
            "problem",
            problem,
            "saved",
            problem.isEmpty() ? Rest.query(context, "saved") : ""));
  }
}
