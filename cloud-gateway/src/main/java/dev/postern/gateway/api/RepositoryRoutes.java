package dev.postern.gateway.api;

import dev.postern.gateway.access.Caller;
import dev.postern.gateway.access.Callers;
import dev.postern.gateway.repositories.Repositories;
import dev.postern.proto.admin.Scope;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.RepositoryList;
import dev.postern.proto.api.Variables;
import dev.postern.support.http.Rest;
import io.javalin.http.Context;
import java.util.List;

/** The routes of a tenant's repository settings. */
public record RepositoryRoutes(Repositories repositories, Callers callers) {
  private static final String ONE = "/v1/repositories/{name}";

  public List<Route> all() {
    return List.of(
        Route.get(
                "/v1/repositories",
                "listRepositories",
                "The repositories that have settings, by name.")
            .json(
                RepositoryList.getDescriptor(),
                context ->
                    RepositoryList.newBuilder()
                        .addAllRepositories(
                            repositories.readableBy(caller(context, Scope.SCOPE_READ)))
                        .build()),
        Route.get(ONE, "getRepository", "A repository's settings, with the names of its secrets.")
            .json(
                Repository.getDescriptor(),
                context ->
                    repositories.readBy(
                        caller(context, Scope.SCOPE_READ), context.pathParam("name"))),
        Route.put(
                ONE,
                "putRepository",
                "Makes a repository, or replaces its settings, unless the etag is old. Its secrets stay, but for those of a sign-in that is gone.")
            .body(Repository.getDescriptor())
            .json(
                Repository.getDescriptor(),
                context ->
                    repositories.put(
                        tenant(context, Scope.SCOPE_MANAGE),
                        context.pathParam("name"),
                        Rest.body(context, Repository.newBuilder()).build())),
        Route.delete(ONE, "deleteRepository", "Deletes its settings and secrets. Its jobs stay.")
            .noContent(context ->
                repositories.delete(
                    tenant(context, Scope.SCOPE_MANAGE), context.pathParam("name"))),
        Route.post(
                ONE + "/variables",
                "addVariables",
                "Adds variables, and replaces those of the same names.")
            .body(Variables.getDescriptor())
            .json(
                Repository.getDescriptor(),
                context ->
                    repositories.addVariables(
                        tenant(context, Scope.SCOPE_MANAGE),
                        context.pathParam("name"),
                        Rest.body(context, Variables.newBuilder()).build())),
        Route.delete(
                ONE + "/variables/{variable}",
                "removeVariable",
                "Removes a variable, secret or not.")
            .noContent(context ->
                repositories.removeVariable(
                    tenant(context, Scope.SCOPE_MANAGE),
                    context.pathParam("name"),
                    context.pathParam("variable"))));
  }

  private String tenant(Context context, Scope scope) {
    return caller(context, scope).tenant();
  }

  private Caller caller(Context context, Scope scope) {
    return callers.require(context.header("Authorization"), scope);
  }
}
