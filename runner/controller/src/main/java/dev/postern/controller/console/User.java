package dev.postern.controller.console;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import dev.postern.proto.Source;
import dev.postern.proto.console.JobFacts;
import dev.postern.support.Statuses;
import dev.postern.support.job.RepositoryPattern;
import dev.postern.support.job.RepositoryUrl;
import dev.postern.support.job.Sources;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A person and their rights, for one request. Refusals are gRPC statuses. */
final class User {
  private static final Logger LOG = LoggerFactory.getLogger(User.class);

  private final Person person;
  private final Predicate<Permission> allowed;
  private final Function<Permission, String> refusal;
  private final List<RepositoryPattern> readable;

  /** Kubernetes is asked for each permission at most once. */
  private final Map<Permission, Boolean> known = new EnumMap<>(Permission.class);

  /** {@code readable} are the repositories of the reader's role. */
  User(
      Person person,
      Predicate<Permission> allowed,
      Function<Permission, String> refusal,
      List<RepositoryPattern> readable) {
    this.person = person;
    this.allowed = allowed;
    this.refusal = refusal;
    this.readable = readable;
  }

  Person person() {
    return person;
  }

  boolean may(Permission permission) {
    return known.computeIfAbsent(permission, allowed::test);
  }

  @CanIgnoreReturnValue
  User require(Permission permission) {
    if (!may(permission)) {
      LOG.warn(
          "{} was refused the right to {} {}",
          person.name(),
          permission.verb(),
          permission.resource());
      throw Statuses.denied(refusal.apply(permission));
    }
    return this;
  }

  boolean isReader() {
    return !readable.isEmpty() || may(Permission.READ);
  }

  @CanIgnoreReturnValue
  User requireReader() {
    return isReader() ? this : require(Permission.READ);
  }

  boolean mayRead(Source source) {
    return covers(Sources.repository(source));
  }

  boolean mayRead(JobFacts job) {
    return covers(
        RepositoryUrl.tryParse(
            job.getNamedRepository().isEmpty() ? job.getRepository() : job.getNamedRepository()));
  }

  private boolean covers(Optional<RepositoryUrl> repository) {
    return readable.stream().anyMatch(pattern -> pattern.covers(repository))
        || may(Permission.READ);
  }

  /** The pages that they may open, in the order of the navigation. */
  List<Page> pages() {
    return Stream.of(Page.values())
        .filter(page ->
            switch (page) {
              case QUEUE -> may(Permission.READ);
              case JOBS -> isReader();
              case LEDGER -> may(Permission.AUDIT);
              case RUNNER -> may(Permission.STATUS);
            })
        .toList();
  }
}
