package dev.postern.gateway.repositories;

import com.google.common.base.Ascii;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeMultimap;
import dev.postern.document.Json;
import dev.postern.proto.Auth;
import dev.postern.proto.Settings;
import dev.postern.support.storage.Digests;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes the credentials out of settings, so that what is left may be shown. */
public final class LoginSecrets {
  /** The settings name each secret where its value stood. */
  public record Split(Settings settings, Map<String, String> secrets) {
    @Override
    public String toString() {
      return "Parted" + secrets.keySet();
    }
  }

  private static final Pattern VARIABLE = Pattern.compile("(?<!\\$)\\$\\{(\\w+)}");
  private static final Pattern MADE = Pattern.compile("LOGIN_\\w+");
  private final Map<String, String> secrets = new TreeMap<>();

  private LoginSecrets() {}

  public static Split split(Settings settings) {
    LoginSecrets logins = new LoginSecrets();
    Settings.Builder rest = settings.toBuilder();
    if (settings.hasAuth()) {
      rest.setAuth(logins.split("LOGIN", settings.getAuth()));
    }
    new TreeMap<>(settings.getUsersMap())
        .forEach((user, auth) -> rest.putUsers(user, logins.split("LOGIN_" + user, auth)));
    return new Split(rest.build(), logins.secrets);
  }

  /** The variables that sign-ins and steps read, by the key of the settings that they are under. */
  static SetMultimap<String, String> usedBy(Settings settings) {
    SetMultimap<String, String> used = TreeMultimap.create();
    Map.of(
            "auth", Settings.newBuilder().setAuth(settings.getAuth()),
            "users", Settings.newBuilder().putAllUsers(settings.getUsersMap()),
            "requirements",
                Settings.newBuilder().addAllRequirements(settings.getRequirementsList()))
        .forEach((key, part) ->
            VARIABLE
                .matcher(Json.compact(part.build()))
                .results()
                .forEach(found -> used.put(key, found.group(1))));
    return used;
  }

  /** The secrets that {@link #split} may have made for these settings, or for earlier ones. */
  static Set<String> mentionedIn(Settings settings) {
    return MADE.matcher(Json.compact(settings))
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  /** Those of them that a sign-in uses. A secret with a name of its user's choice is not one. */
  static Set<String> madeFor(Settings settings) {
    SetMultimap<String, String> used = usedBy(settings);
    return Sets.filter(
        Sets.union(used.get("auth"), used.get("users")), MADE.asMatchPredicate()::test);
  }

  private Auth split(String prefix, Auth auth) {
    Auth.Builder rest = auth.toBuilder();
    switch (auth.getWayCase()) {
      case FORM ->
          rest.getFormBuilder()
              .setPassword(take(prefix + "_PASSWORD", auth.getForm().getPassword()));
      case TOKEN ->
          rest.getTokenBuilder().setValue(take(prefix + "_TOKEN", auth.getToken().getValue()));
      case STORAGE -> {
        auth.getStorage()
            .getLocalMap()
            .forEach((key, value) ->
                rest.getStorageBuilder().putLocal(key, take(prefix + "_LOCAL_" + key, value)));
        auth.getStorage()
            .getSessionMap()
            .forEach((key, value) ->
                rest.getStorageBuilder().putSession(key, take(prefix + "_SESSION_" + key, value)));
      }
      case COMMAND, WAY_NOT_SET -> {}
    }
    return rest.build();
  }

  private String take(String wanted, String value) {
    // One that uses a variable stays, since a secret's own value is never expanded.
    if (value.isEmpty() || VARIABLE.matcher(value).find()) {
      return value;
    }
    // Two keys that differ only in punctuation must never share a secret.
    String name =
        Ascii.toUpperCase(
            wanted.matches("LOGIN(_[a-z0-9]{1,60})?_[A-Z]+(_[a-z0-9]{1,60})?")
                ? wanted
                : Ascii.truncate(wanted.replaceAll("\\W", "_"), 100, "")
                    + "_"
                    + Digests.of(wanted).substring(0, 6));
    secrets.put(name, value.replace("$${", "${"));
    return "${" + name + "}";
  }
}
