package dev.postern.agent.browser.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.JsonValues;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageStateTest {
  private static StorageState checked(String json) throws StepFailure {
    return StorageState.checked(
        JsonValues.parse(json).orElseThrow(),
        List.of("http://localhost:4000", "https://login.corp.example"),
        Instant.ofEpochSecond(2000));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "> app mint\n{\"cookies\": [{\"name\": \"sid\"}]}\nDone in 1s.\n",
        "{\"level\": 30}\n{\n  \"cookies\": [\n    {\"name\": \"sid\"}\n  ]\n}\n{\"level\": 30}\n",
        "> app mint\n{\"cookies\": [\n{\"name\": \"sid\"}\n]}\nDone in 1s.\n"
      })
  void aStateIsFoundAmongOtherOutput(String output) {
    assertThat(StorageState.printedIn(output))
        .isEqualTo(JsonValues.parse("{\"cookies\": [{\"name\": \"sid\"}]}"));
  }

  @Test
  void anExpiredCookieIsLeftOutAndAnotherNameOfTheApplicationIsIts() throws Exception {
    StorageState state =
        checked(
            """
            {"cookies": [{"name": "old", "value": "hidden", "expires": 1000}, {"name": "sid", "value": "hidden", "expires": -1}],
             "origins": [{"origin": "http://127.0.0.1:4000", "localStorage": [{"name": "user", "value": {"id": 1}}]}]}
            """);
    assertThat(state.items())
        .containsExactly(
            new StorageState.Item("cookie sid", "hidden"),
            new StorageState.Item("local user", "{\"id\":1}"));
    assertThat(state.json().toString()).contains("http://localhost:4000").doesNotContain("127.");
    assertThat(state.toString()).doesNotContain("hidden");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"origins": [{"origin": "http://127.0.0.1:4001"}]} | storage for http://127.0.0.1:4001
          {"cookies": [{"name": "a", "url": "http://localhost:4001"}]} | a cookie for http://localhost:4001
          {"cookies": [{"name": "a", "domain": "orp.example"}]} | a cookie for orp.example
          {"cookies": [{"value": "a"}]} | no name
          {"cookies": [{"name": "a", "value": "LONG"}]} | 4,096 bytes
          {"origins": [{"origin": "https://login.corp.example", "sessionStorage": [{"name": "a"}]}]} | session storage
          """)
  void whatTheBrowserCannotOrMayNotHoldIsNamed(String json, String message) {
    assertThatThrownBy(() -> checked(json.replace("LONG", "x".repeat(4096))))
        .hasMessageContaining(message);
  }
}
