package dev.postern.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.api.Repository;
import dev.postern.support.job.ProjectFile;
import org.junit.jupiter.params.ParameterizedTest;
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
}
