package dev.postern.agent.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Settings;
import dev.postern.proto.agent.Assignment;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class KeyTest {
  private static String withSecret(String name, String value) {
    return DependencyCache.keyOf(
        Assignment.newBuilder().putSecrets(name, value).build(),
        Settings.getDefaultInstance(),
        new TreeMap<>());
  }

  @Test
  void onlyASecretThatSelectsPackagesChangesTheKey() {
    assertThat(withSecret("NODE_ENV", "production")).isNotEqualTo(withSecret("NODE_ENV", "test"));
    assertThat(withSecret("NPM_TOKEN", "one")).isEqualTo(withSecret("NPM_TOKEN", "two"));
  }
}
