package dev.postern.gateway.dashboard;

import dev.postern.gateway.access.GitHubAccounts;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.Variables;
import dev.postern.support.InvalidInputException;
import dev.postern.support.http.Browsers;
import dev.postern.support.http.Rest;
import dev.postern.support.job.EnvFile;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Map;

/** Repository settings and their variables. */
public record RepositoryPages(
    Dashboard dashboard, Repositories repositories, GitHubAccounts accounts) {
  private static final String ONE = "/repositories/{name}/settings";

  public void addTo(RoutesConfig routes) {
    routes.get(
        "/repositories",
        context -> {
          String tenant = dashboard.require(context).tenant();
          dashboard.render(
              context,
              "repositories",
              Map.of("repositories", repositories.of(tenant), "accounts", accounts.of(tenant)));
        });
    routes.get(
        "/repositories/new",
        context -> {
          dashboard.require(context);
          show(
              context,
              Repository.getDefaultInstance(),
              SettingsForm.of(Repository.getDefaultInstance()),
              "");
        });
    routes.post(
        "/repositories/new",
        context ->
            save(
                context,
                dashboard.require(context, Scope.SCOPE_MANAGE).tenant(),
                Repository.getDefaultInstance()));
    routes.get(
        ONE,
        context -> {
          Repository stored = stored(context, dashboard.require(context).tenant());
          show(context, stored, SettingsForm.of(stored), "");
        });
    routes.post(
        ONE,
        context -> {
          String tenant = manager(context);
          save(context, tenant, stored(context, tenant));
        });
    routes.post("/repositories/{name}/variables", this::addVariables);
    routes.post(
        "/repositories/{name}/variables/remove",
        context -> {
          repositories.removeVariable(
              manager(context), context.pathParam("name"), Browsers.field(context, "variable"));
          done(context, context.pathParam("name"), "variables");
        });
    routes.post(
        "/repositories/{name}/delete",
        context -> {
          repositories.delete(manager(context), context.pathParam("name"));
          context.redirect("/repositories", HttpStatus.SEE_OTHER);
        });
  }

  private String manager(Context context) {
    return dashboard.require(context, Scope.SCOPE_MANAGE).tenant();
  }

  private Repository stored(Context context, String tenant) {
    return repositories.get(tenant, context.pathParam("name"));
  }

  private void save(Context context, String tenant, Repository stored) {
    SettingsForm form = new SettingsForm(name -> Browsers.field(context, name));
    String name = stored.getName().isEmpty() ? form.value("name").strip() : stored.getName();
    Dashboard.refusalOf(
            context,
            () -> {
              if (stored.getName().isEmpty() && repositories.find(tenant, name).isPresent()) {
                throw new InvalidInputException("there is already a repository named " + name);
              }
              repositories.put(tenant, name, form.over(stored));
            })
        .ifPresentOrElse(
            reason -> show(context, stored, form, reason), () -> done(context, name, "settings"));
  }

  /** What was typed is not shown again after a refusal, since it may be secret. */
  private void addVariables(Context context) {
    String tenant = manager(context);
    Repository stored = stored(context, tenant);
    Dashboard.refusalOf(
            context,
            () -> {
              Map<String, String> values =
                  context.formParam("file") == null
                      ? Map.of(
                          Browsers.field(context, "variable").strip(),
                          Browsers.field(context, "value"))
                      : EnvFile.parse("the .env file", Browsers.field(context, "file"));
              if (values.isEmpty()) {
                throw new InvalidInputException("the .env file has no variables");
              }
              repositories.addVariables(
                  tenant,
                  stored.getName(),
                  (Browsers.field(context, "secret").isEmpty()
                          ? Variables.newBuilder().putAllEnv(values)
                          : Variables.newBuilder().putAllSecrets(values))
                      .build());
            })
        .ifPresentOrElse(
            reason -> show(context, stored, SettingsForm.of(stored), reason),
            () -> done(context, stored.getName(), "variables"));
  }

  private static void done(Context context, String name, String part) {
    context.redirect(
        "/repositories/"
            + name
            + "/settings?saved="
            + part
            + (part.equals("variables") ? "#variables" : ""),
        HttpStatus.SEE_OTHER);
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
            "problem",
            problem,
            "saved",
            Rest.query(context, "saved")));
  }
}
