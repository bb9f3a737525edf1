package dev.postern.agent.network;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.postern.support.network.HostNames;
import dev.postern.support.network.HttpUrl;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The hosts, names and packages that the sandbox asked for and did not get, for the job's
 * diagnosis.
 */
public final class Refusals {
  private static final int MAX_KEPT = 100;
  private static final int MAX_NAMED = 5;
  private static final int MAX_PACKAGES_NAMED = 20;

  private final Consumer<String> log;

  @GuardedBy("this")
  private final Map<HostAndPort, ProxyClient.Refused> byServer = new LinkedHashMap<>();

  /** Kept apart from the hosts, so that a flood of lookups hides no refused connection. */
  @GuardedBy("this")
  private final Map<String, ProxyClient.Refused> byName = new LinkedHashMap<>();

  @GuardedBy("this")
  private int namesLogged;

  @GuardedBy("this")
  private final Map<HttpUrl, Missing> byPackage = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Set<String> packagesLogged = new HashSet<>();

  @GuardedBy("this")
  private final Set<HostAndPort> outages = new HashSet<>();

  private record Missing(String label, String reason) {}

  Refusals(Consumer<String> log) {
    this.log = log;
  }

  synchronized void add(HostAndPort server, ProxyClient.Refused refusal) {
    if (byServer.size() < MAX_KEPT
        && HostNames.canonical(server.getHost()).isPresent()
        && byServer.put(server, refusal) == null) {
      log.accept(sentence(server.toString(), refusal));
    }
  }

  /** Forgets a server that has been reached since. */
  synchronized void remove(HostAndPort server) {
    byServer.remove(server);
  }

  synchronized void addName(String name, ProxyClient.Refused refusal) {
    if (namesLogged > MAX_KEPT || byName.containsKey(name)) {
      return;
    }
    if (++namesLogged > MAX_KEPT) {
      log.accept("More than " + MAX_KEPT + " names got no answer; the rest are not logged.");
    } else {
      byName.put(name, refusal);
      log.accept(sentence("the name " + name, refusal));
    }
  }

  /** Forgets a name that has resolved since. */
  synchronized void removeName(String name) {
    byName.remove(name);
  }

  /** {@code reason} comes before the names of the packages that share it. */
  synchronized void addPackage(HttpUrl url, String label, String reason) {
    if (byPackage.size() < MAX_KEPT) {
      byPackage.put(url, new Missing(label, reason));
    }
    String sentence = reason + ": " + label + ".";
    if (packagesLogged.size() < MAX_KEPT && packagesLogged.add(sentence)) {
      log.accept(sentence);
    }
  }

  /** Forgets a package that has arrived since. */
  synchronized void removePackage(HttpUrl url) {
    byPackage.remove(url);
  }

  /** Only for the log, since the job goes on. There are no more of these than registries. */
  synchronized void addOutage(HostAndPort registry, String reason) {
    if (outages.add(registry)) {
      log.accept("The registry " + registry + " " + reason + ", so stored packages are used.");
    }
  }

  public synchronized boolean anyBlocked() {
    return byServer.values().stream().anyMatch(ProxyClient.Refused::isBlocked);
  }

  /** Sentences to put after a message, each with a space before it. */
  public synchronized String diagnosis() {
    List<String> sentences = new ArrayList<>();
    byServer.forEach((server, refusal) -> sentences.add(sentence(server.toString(), refusal)));
    // Programs look up addresses in reverse for their logs, and do without.
    Maps.filterKeys(byName, name -> !name.endsWith(".arpa"))
        .forEach((name, refusal) -> sentences.add(sentence("the name " + name, refusal)));
    return sentences.stream().limit(MAX_NAMED).map(each -> " " + each).collect(Collectors.joining())
        + (sentences.size() > MAX_NAMED ? " The logs name more such hosts." : "")
        + missingPackages();
  }

  private synchronized String missingPackages() {
    Map<String, Set<String>> byReason = new LinkedHashMap<>();
    for (Missing missing : byPackage.values()) {
      byReason.computeIfAbsent(missing.reason(), _ -> new TreeSet<>()).add(missing.label());
    }
    StringBuilder text = new StringBuilder();
    byReason.forEach((reason, labels) ->
        text.append(" " + reason + ": ")
            .append(labels.stream().limit(MAX_PACKAGES_NAMED).collect(Collectors.joining(", ")))
            .append(labels.size() > MAX_PACKAGES_NAMED ? " and more, which the log names." : "."));
    return text.toString();
  }

  private static String sentence(String subject, ProxyClient.Refused refusal) {
    String verdict = refusal.isBlocked() ? "Blocked: " : "Not reached: ";
    return verdict + subject + " " + refusal.getMessage() + ".";
  }
}
