package dev.postern.controller.console;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.postern.controller.identity.Permission;
import dev.postern.controller.identity.Person;
import dev.postern.controller.release.ArtifactStore;
import dev.postern.proto.Artifact;
import dev.postern.proto.Decision;
import dev.postern.proto.api.Job;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.JobFacts;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.support.ErrorText;
import dev.postern.support.InvalidInputException;
import dev.postern.support.http.Rest;
import dev.postern.support.http.WebPages;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.Pages;
import dev.postern.support.page.Report;
import io.grpc.Status;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's pages. They use no script, and their policy allows none. */
final class ConsolePages {
  private static final Logger LOG = LoggerFactory.getLogger(ConsolePages.class);
  private static final int PAGE = 100;
  private static final int QUEUE_SHOWN = 300;

  /** Followed by an item's id, this names the checkbox that chooses the item. */
  private static final String CHOICE = "item.";

  private final ConsoleBackend backend;
  private final Access access;
  private final Sessions sessions;
  private final Confirmations confirmations;

  ConsolePages(ConsoleBackend backend, Access access, Sessions sessions) {
    this.backend = backend;
    this.access = access;
    this.sessions = sessions;
    confirmations = new Confirmations(backend.gate().approvals());
  }

  void addTo(RoutesConfig routes) {
    routes.get(
        "/postern.css", context -> context.contentType("text/css").result(Pages.stylesheet()));
    routes.get("/sign-in", context -> signInPage(context, ""));
    routes.post("/sign-in", this::signIn);
    routes.post(
        "/sign-out",
        context -> {
          sessions.require(context);
          sessions.end(context);
          context.redirect("/sign-in", HttpStatus.SEE_OTHER);
        });
    routes.get("/", this::queue);
    routes.post("/decide", this::decide);
    routes.get("/items/{id}", this::item);
    routes.get(
        "/items/{id}/content",
        context -> {
          require(context, Permission.READ);
          backend.download(context.header("Content-Security-Policy", WebPages.INERT));
        });
    routes.get(
        "/jobs",
        context -> {
          require(context, Permission.READ);
          List<Job> jobs = backend.gate().reports().before(before(context), PAGE);
          render(context, "jobs", Map.of("jobs", jobs, "more", jobs.size() == PAGE));
        });
    routes.get("/jobs/{id}", this::report);
    routes.get(
        "/ledger",
        context -> {
          require(context, Permission.AUDIT);
          String job = Rest.query(context, "job").strip();
          List<LedgerEntry> entries = backend.ledger().before(before(context), job, PAGE);
          render(
              context,
              "ledger",
              Map.of("entries", entries, "job", job, "more", entries.size() == PAGE));
        });
  }

  void explain(Context context, Status status) {
    String message = requireNonNullElse(status.getDescription(), "");
    if (status.getCode() == Status.Code.UNAUTHENTICATED) {
      sessions.end(context);
      signInPage(context, message);
    } else {
      render(context, "refusal", Map.of("message", message));
    }
  }

  private void signInPage(Context context, String message) {
    render(context, "signIn", Map.of("message", message, "kubernetes", access.usesKubernetes()));
  }

  private void signIn(Context context) {
    WebPages.requireOwnOrigin(context);
    String token = requireNonNullElse(context.formParam("token"), "").strip();
    boolean onlyAudits =
        !access.allows(token, Permission.READ) && access.allows(token, Permission.AUDIT);
    sessions.begin(
        context, token, access.require(token, onlyAudits ? Permission.AUDIT : Permission.READ));
    context.redirect(onlyAudits ? "/ledger" : "/", HttpStatus.SEE_OTHER);
  }

  private void queue(Context context) throws IOException {
    Person person = require(context, Permission.READ);
    List<Item> held = backend.gate().artifacts().held();
    Map<JobFacts, List<Item>> byJob =
        held.stream()
            .limit(QUEUE_SHOWN)
            .collect(Collectors.groupingBy(Item::getOf, LinkedHashMap::new, Collectors.toList()));
    Map<String, String> texts = new HashMap<>();
    for (Item item : Iterables.concat(byJob.values())) {
      if (Preview.isShort(item)) {
        wholeText(item).ifPresent(text -> texts.put(item.getId(), text));
      }
    }
    render(
        context,
        "queue",
        Map.of(
            "byJob",
            byJob,
            "total",
            held.size(),
            "mayDecide",
            mayDecide(context, person),
            "texts",
            texts,
            "decided",
            confirmations.find(Rest.query(context, "decided"))));
  }

  private Optional<String> wholeText(Item item) throws IOException {
    try (InputStream content = backend.gate().preview(item.getId())) {
      return Optional.of(Preview.of(item, content)).filter(each -> !each.cut()).map(Preview::text);
    } catch (IOException | IllegalStateException e) {
      // One damaged item must not hide the queue, where it can be rejected.
      LOG.warn("The item {} cannot be read: {}", item.getId(), ErrorText.of(e));
      return Optional.empty();
    }
  }

  private Predicate<Item> mayDecide(Context context, Person person) {
    boolean isAllowed = access.allows(sessions.require(context).token(), Permission.DECIDE);
    return item ->
        isAllowed
            && item.getDecision() == Decision.DECISION_HELD
            && person.isAmong(item.getApproversList());
  }

  /**
   * Each chosen item comes with the digest that its page showed. Each has a field of its own name,
   * since after Back a browser gives ticks to fields of one name by their position.
   */
  private void decide(Context context) throws IOException {
    Person person = require(context, Permission.DECIDE);
    boolean approve = "approve".equals(context.formParam("action"));
    if (!approve && !"reject".equals(context.formParam("action"))) {
      throw new InvalidInputException("choose Approve or Reject");
    }
    DecideRequest.Builder request =
        DecideRequest.newBuilder()
            .setApprove(approve)
            .setReason(requireNonNullElse(context.formParam("reason"), ""));
    context.formParamMap().keySet().stream()
        .filter(name -> name.startsWith(CHOICE))
        .sorted()
        .forEach(name ->
            request.putDigests(name.substring(CHOICE.length()), WebPages.field(context, name)));
    context.redirect(
        "/?decided=" + confirmations.decide(sessions.require(context), person, request.build()),
        HttpStatus.SEE_OTHER);
  }

  private void item(Context context) throws IOException {
    Person person = require(context, Permission.READ);
    Item item = backend.item(context);
    boolean kept = backend.gate().artifacts().hasBytes(item.getId());
    Optional<Preview> preview = Optional.empty();
    if (kept && !Artifacts.isPixels(item.getKind())) {
      try (InputStream content = backend.gate().preview(item.getId())) {
        preview = Optional.of(Preview.of(item, content));
      }
    }
    boolean mayDecide = mayDecide(context, person).test(item);
    render(
        context,
        "item",
        Map.of("item", item, "kept", kept, "preview", preview, "mayDecide", mayDecide));
  }

  private void report(Context context) {
    require(context, Permission.READ);
    ArtifactStore store = backend.gate().artifacts();
    Status missing =
        Status.NOT_FOUND.withDescription(
            "there is no report of this job: it is still running, or no longer kept");
    Job job =
        backend
            .gate()
            .reports()
            .find(context.pathParam("id"))
            .orElseThrow(missing::asRuntimeException);
    List<Artifact> artifacts =
        store.of(job.getId(), job.getAttempt()).stream()
            .map(item ->
                Artifact.newBuilder()
                    .setId(item.getId())
                    .setKind(item.getKind())
                    .setDecision(item.getDecision())
                    .setName(item.getName())
                    .setSize(item.getSize())
                    .build())
            .toList();
    StringWriter page = new StringWriter();
    new Report(
            job.toBuilder().addAllArtifacts(artifacts).build(),
            artifacts.stream().filter(each -> store.hasBytes(each.getId())).toList(),
            Report.Contents.skipping(each -> backend.gate().preview(each.getId())),
            Report.Place.CONSOLE)
        .writeTo(page);
    context.header(
        "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; frame-ancestors 'none'");
    WebPages.html(context, page.toString());
  }

  @CanIgnoreReturnValue
  private Person require(Context context, Permission permission) {
    return access.require(sessions.require(context).token(), permission);
  }

  private static long before(Context context) {
    return requireNonNullElse(Longs.tryParse(Rest.query(context, "before")), Long.MAX_VALUE);
  }

  private void render(Context context, String template, Map<String, Object> content) {
    Optional<Sessions.Session> session = sessions.find(context);
    Map<String, Object> parameters = new HashMap<>(content);
    parameters.put(
        "page",
        session
            .map(known ->
                new PageContext(context.path(), known.person(), known.formKey(), notices()))
            .orElse(new PageContext("", "", "", List.of())));
    WebPages.page(context, "console/" + template + ".jte", parameters);
  }

  private List<String> notices() {
    List<String> notices = new ArrayList<>();
    if (backend.freeze().isFrozen()) {
      notices.add(
          "This runner is frozen. Nothing leaves, approved items included, until it is thawed.");
    }
    String effect =
        backend.policy().current().isPresent()
            ? "the last good one is in force"
            : "with none the runner takes no jobs";
    backend
        .policy()
        .problem()
        .ifPresent(
            problem -> notices.add("The policy was refused, and " + effect + ": " + problem));
    return notices;
  }
}
