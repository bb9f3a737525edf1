package dev.postern.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.postern.proto.api.Repository;
import dev.postern.support.job.ProjectFile;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFormTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{setup: '', start: \"a\\nb\", port: 80, health: {path: /up, timeout: 90s}, env: {A: b}, record: [video], parallel: 2}",
        "auth: {form: {path: /in, username: ada, password: '${P}'}}",
        "auth: {token: {value: '${T}', cookie: sid}}",
        "auth: {token: {value: '${T}', header: X-Key}, verify: [expect: {text: Hi}]}",
        "{services: [{start: api, port: 1}], users: {bob: {command: login}}, checks: {accessibility: off}}",
        "requirements: [{id: a, text: 'x: \"y\" # z', blocking: false, steps: [goto: /, reload: {}, fill: {label: L, value: ''}, request: {path: /api, status: 200}]}, {text: Words}]"
      })
  void savingAnUntouchedFormChangesNothing(String yaml) {
    Repository stored =
        Repository.newBuilder()
            .setUrl("https://git.example/shop")
            .setSettings(ProjectFile.parse("test", yaml))
            .build();
    assertThat(SettingsForm.of(stored).over(stored)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource({"start, 'start: a'", "port, 'port: 1'", "auth, 'auth: {command: login}'"})
  void aValueThatIsTypedTwiceIsNotDropped(String field, String more) {
    Map<String, String> typed = Map.of(field, "2", "more", more);

    assertThatThrownBy(() ->
            new SettingsForm(name -> typed.getOrDefault(name, ""))
                .over(Repository.getDefaultInstance()))
        .hasMessageContaining(field + " is set both");
  }
}
