package dev.postern.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.postern.document.Json;
import dev.postern.proto.api.Repository;
import dev.postern.proto.api.RepositoryList;
import dev.postern.proto.api.Variables;
import java.io.IOException;
import java.net.URLEncoder;

/** A gateway's repository settings. */
public record RepositoryClient(RestClient rest) {

  public RepositoryList list() throws IOException {
    return rest.get("/v1/repositories", RepositoryList.newBuilder()).build();
  }

  public Repository get(String name) throws IOException {
    return rest.get(path(name), Repository.newBuilder()).build();
  }

  public Repository put(Repository repository) throws IOException {
    return rest.read(
            rest.call("PUT", path(repository.getName()), Json.compact(repository)),
            Repository.newBuilder())
        .build();
  }

  public void add(String name, Variables variables) throws IOException {
    rest.call("POST", path(name) + "/variables", Json.compact(variables)).close();
  }

  public void remove(String name, String variable) throws IOException {
    rest.call("DELETE", path(name) + "/variables/" + URLEncoder.encode(variable, UTF_8), "")
        .close();
  }

  public void delete(String name) throws IOException {
    rest.call("DELETE", path(name), "").close();
  }

  private static String path(String name) {
    return "/v1/repositories/" + URLEncoder.encode(name, UTF_8);
  }
}
