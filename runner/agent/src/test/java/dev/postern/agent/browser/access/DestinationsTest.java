package dev.postern.agent.browser.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.agent.app.Listeners;
import dev.postern.agent.plan.ProjectFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DestinationsTest {
  @TempDir Path checkout;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://localhost:3000/api/users                  |
          http://127.0.0.1:3000/                           |
          http://[::1]:3000/                               |
          http://localhost:4000/auth                       |
          https://LOGIN.example:443/authorize              |
          http://localhost:3000/about.html                 |
          http://localhost:3000/static/data.json           |
          http://localhost:3000/openapi.json               |
          http://localhost:3000/tags/c%23                  |
          http://localhost:9229/json                       | allow.otherOrigins
          http://login.example/                            | allow.otherOrigins
          https://login.example.other.example/             | allow.otherOrigins
          https://login.example@other.example/             | allow.otherOrigins
          https://other.example\\@login.example/           | allow.otherOrigins
          http://localhost:3000/config/db.yml?raw          | allow.files
          http://localhost:4000/config/db.yml              | allow.files
          http://localhost:3000//config/./%64b.yml/        | allow.files
          http://localhost:3000/config%2Fdb.yml%3Fx.html   | allow.files
          http://localhost:3000/config\\db.yml             | allow.files
          http://localhost:3000/config/a%2Fb/%2e%2e/db.yml | allow.files
          http://localhost:3000/_nuxt/src/main.ts          | allow.files
          http://localhost:3000/menu.json                  |
          http://localhost:3000/keys.yml                   | allow.files
          http://localhost:3000/base/keys.yml              | allow.files
          http://localhost:3000/.env                       | allow.files
          http://localhost:3000/@fs/etc/hosts              | allow.files
          http://localhost:3000/__nextjs_source-map?f=a    | allow.files
          http://localhost:3000/assets/main.js.map         | allow.files
          """)
  void aJobsStepsStayAtTheProjectAndWhatTheProfileLists(String url, String lacking)
      throws IOException {
    Destinations destinations = destinations();

    Optional<String> reason =
        destinations
            .refusalOf(url)
            .or(() -> destinations.refusalOfBody(url, 200, "text/plain"))
            .map(StepFailure::reason);

    assertThat(reason.map(text -> text.replaceFirst(".*(allow\\.\\w+).*", "$1")))
        .isEqualTo(Optional.ofNullable(lacking));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://localhost:3000/a                 | true
          wss://[::1]:3000/?token=a                | true
          https://127.0.0.1:4000                   | true
          https://localhost:3001/                  | false
          https://localhost/                       | false
          https://login.example:3000/              | false
          https://localhost.other.example:3000/    | false
          https://localhost:3000@other.example/    | false
          https://other.example\\@localhost:3000/  | false
          """)
  void onlyTheProjectsOwnCertificatesAreExcused(String url, boolean excused) throws IOException {
    assertThat(destinations().isExcusedFromVerification(url)).isEqualTo(excused);
  }

  private Destinations destinations() throws IOException {
    for (String name :
        List.of(
            "config/db.yml",
            "web/src/main.ts",
            "web/.env",
            "client/keys.yml",
            "client/Dockerfile",
            "client/public/menu.json",
            "web/about.html",
            "web/api/users.js",
            "web/static/data.json")) {
      Files.createDirectories(checkout.resolve(name).getParent());
      Files.createFile(checkout.resolve(name));
    }
    var access =
        new StepAccess(
            StepAccess.NONE.steps(),
            Map.of(),
            false,
            List.of("https://login.example/"),
            List.of(4000),
            Optional.of(new CheckoutFiles(new ProjectFiles(checkout), List.of("", "web"), false)));

    return Destinations.inSandbox("localhost", Listeners.plain(3000), access);
  }

  @ParameterizedTest
  @CsvSource({
    "/config/db.yml, 200, text/html; charset=utf-8, false",
    "/config/db.yml, 404, text/plain, false",
    "/config/db.yml, 302, '', false",
    "/users/road.map, 200, text/html, false",
    "/config/db.yml, 206, '', true",
    "/Dockerfile, 200, '', true",
    "/api/Dockerfile, 200, application/json, false",
    "/config/db.yml?import, 500, text/html, true",
    "/config/db, 200, text/javascript, true"
  })
  void theAnswerSaysWhetherAnAddressIsAFileOrAPage(
      String path, int status, String type, boolean refused) throws IOException {
    assertThat(
            destinations().refusalOfBody("http://localhost:3000" + path, status, type).isPresent())
        .isEqualTo(refused);
  }
}
