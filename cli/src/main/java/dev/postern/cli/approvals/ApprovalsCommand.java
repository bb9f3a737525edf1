package dev.postern.cli.approvals;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import dev.postern.cli.client.ConsoleClient;
import dev.postern.cli.context.Installation;
import dev.postern.cli.options.RunnerOptions;
import dev.postern.cli.report.Table;
import dev.postern.controller.release.Quorum;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.proto.Decision;
import dev.postern.proto.console.AskRequest;
import dev.postern.proto.console.DecideRequest;
import dev.postern.proto.console.Item;
import dev.postern.proto.console.ItemList;
import dev.postern.support.job.Artifacts;
import dev.postern.support.page.Detections;
import dev.postern.support.page.InvisibleCharacters;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows a runner's held items in a terminal, and approves or rejects them. */
@Command(
    name = "approvals",
    footer = {
      "  postern approvals list --namespace postern",
      "  postern approvals approve --job ID --reason 'No customer data'"
    },
    description = "Lists, shows, approves and rejects the artifacts that a runner holds.")
public final class ApprovalsCommand {
  /** The options of approve and reject. */
  static final class DecisionOptions {
    @Parameters(
        paramLabel = "ID",
        arity = "0..*",
        description = "Held items. As ID@SHA256, the decision holds only for that digest.")
    private final List<String> ids = new ArrayList<>();

    @Option(
        names = "--job",
        paramLabel = "ID",
        description =
            "All that this job has held. It is refused if more has come since you listed them.")
    private String job = "";

    @Option(
        names = "--reason",
        paramLabel = "TEXT",
        required = true,
        description = "Why, for the ledger.")
    private String reason = "";
  }

  @Command(name = "list", description = "Lists the queue, oldest first.")
  void list(
      @Option(
              names = "--job",
              paramLabel = "ID",
              description = "All that this job holds, asked for or not.")
          Optional<String> job,
      @Option(names = "--all", description = "Also what nobody has asked for.") boolean all,
      @Option(names = "--json", description = "Print JSON.") boolean json,
      @Mixin RunnerOptions runner)
      throws IOException {
    List<Item> items;
    try (ConsoleClient console = runner.console()) {
      items = console.held(job, all).getItemsList();
    }
    Map<String, List<Item>> byJob =
        items.stream().collect(Collectors.groupingBy(item -> item.getOf().getJob()));
    listedItems().remember(job.map(only -> Map.of(only, items)).orElse(byJob));
    if (json) {
      System.out.print(Json.pretty(ItemList.newBuilder().addAllItems(items).build()));
    } else if (items.isEmpty()) {
      System.err.println(
          "Nothing waits for approval."
              + (all || job.isPresent() ? "" : " To see what nobody has asked for, add --all."));
    } else {
      Table table =
          new Table(
              "ID", "JOB", "NAME", "SIZE", "DETECTED", "RULE", "EXPIRES", "APPROVALS", "ASKED BY");
      items.forEach(item ->
          table.add(
              item.getId(),
              item.getOf().getJob(),
              item.getName(),
              ReportText.size(item.getSize()),
              Detections.describeAll(item),
              item.getRule(),
              Pages.time(item.getExpiresAt()),
              approvals(item),
              Quorum.namesOf(item.getRequestsList())));
      table.print();
    }
  }

  @Command(
      name = "show",
      description = "Shows an item, the rule that matched it and, if it is text, its content.")
  void show(
      @Parameters(paramLabel = "ID") String id,
      @Option(
              names = "--out",
              paramLabel = "FILE",
              description = "Save its content here, exactly as it would leave.")
          Optional<Path> file,
      @Option(names = "--json", description = "Print JSON, without the content.") boolean json,
      @Mixin RunnerOptions runner)
      throws IOException {
    try (ConsoleClient console = runner.console()) {
      Item item = console.item(id);
      System.out.print(json ? Json.pretty(item) : Pages.plain(facts(item)) + statements(item));
      if (file.isPresent()) {
        try (OutputStream out = Files.newOutputStream(file.get())) {
          console.download(item, out);
        }
      } else if (!json
          && Artifacts.mediaType(item.getKind()).equals("text/plain")
          && item.getSize() <= 16 << 20
          && !item.getSha256().isEmpty()) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        console.download(item, text);
        System.out.print("\n" + InvisibleCharacters.reveal(text.toString(UTF_8)));
        if (!Utf8.isWellFormed(text.toByteArray())) {
          System.err.println(
              "Not all of it is text. To see the rest, add: --out " + item.getName());
        }
      } else if (!json) {
        System.err.println("To see its content, add: --out " + item.getName());
      }
    }
  }

  private static String approvals(Item item) {
    return item.getApprovalsCount() + " of " + Math.max(1, item.getQuorum());
  }

  private static String statements(Item item) {
    return InvisibleCharacters.reveal(
        Stream.concat(
                item.getRequestsList().stream()
                    .map(each ->
                        "Asked by   " + Quorum.nameOf(each) + ": " + each.getReason() + "\n"),
                item.getApprovalsList().stream()
                    .map(each -> "Approval   " + each.getName() + ": " + each.getReason() + "\n"))
            .collect(Collectors.joining()));
  }

  private static String facts(Item item) {
    boolean held = item.getDecision() == Decision.DECISION_HELD;
    return """
    Item       %s: %s, %s, %s
    Decision   %s
    Rule       %s
    Approvers  %s
    Job        %s of %s, for %s
    Detected   %s
    SHA-256    %s
    """
        .formatted(
            item.getId(),
            item.getName(),
            Labels.of(item.getKind()),
            ReportText.size(item.getSize()),
            ReportText.decision(item.getDecision(), item.getUnsent())
                + (held
                    ? " until "
                        + Pages.time(item.getExpiresAt())
                        + ", with "
                        + approvals(item)
                        + " approvals"
                    : "")
                + (item.getApprover().isEmpty() ? "" : " by " + item.getApprover())
                + (item.getReason().isEmpty() ? "" : ": " + item.getReason()),
            item.getRule().isEmpty() ? "none" : item.getRule() + ": " + item.getCondition(),
            item.getApproversCount() == 0
                ? "anyone with the approver role"
                : String.join(", ", item.getApproversList()),
            item.getOf().getJob(),
            (item.getOf().getRepository() + " " + item.getOf().getRef()).strip(),
            item.getOf().getCaller(),
            item.getDetectedCount() == 0 ? "nothing" : Detections.describeAll(item),
            item.getSha256());
  }

  @Command(
      name = "approve",
      description = "Releases held items to the gateway: all of them, or if one cannot be, none.")
  void approve(@Mixin DecisionOptions options, @Mixin RunnerOptions runner) throws IOException {
    decide(true, options, runner);
  }

  @Command(name = "reject", description = "Refuses held items for good.")
  void reject(@Mixin DecisionOptions options, @Mixin RunnerOptions runner) throws IOException {
    decide(false, options, runner);
  }

  @Command(
      name = "request",
      description =
          "Asks the approvers for held items. Your own approval of them then does not count.")
  void request(
      @Parameters(paramLabel = "ID", arity = "1..*", description = "Held items.") List<String> ids,
      @Option(
              names = "--reason",
              paramLabel = "TEXT",
              required = true,
              description = "Why, for the approvers and the ledger.")
          String reason,
      @Mixin RunnerOptions runner)
      throws IOException {
    try (ConsoleClient console = runner.console()) {
      console
          .request(AskRequest.newBuilder().addAllItems(ids).setReason(reason).build())
          .getItemsList()
          .forEach(item ->
              System.out.println("Asked for " + item.getName() + " (" + item.getId() + ")."));
    }
  }

  private static String outcome(Item item, boolean approved) {
    String person =
        approved && item.getApprovalsCount() > 0
            ? item.getApprovalsList().getLast().getName()
            : item.getApprover();
    return " as "
        + Pages.plain(person)
        + "."
        + (item.getDecision() == Decision.DECISION_HELD
            ? " It stays held, with " + approvals(item) + " approvals."
            : "");
  }

  private static ListedItems listedItems() {
    return new ListedItems(Installation.state().resolve("listed"), InstantSource.system());
  }

  private static List<Item> heldOf(String job, ConsoleClient console) throws IOException {
    List<Item> held = console.held(Optional.of(job), true).getItemsList();
    List<Item> unseen = listedItems().newSinceListed(job, held);
    if (!unseen.isEmpty()) {
      throw new IOException(
          "nothing was decided, because the job holds more than you last listed: "
              + unseen.stream().map(Item::getName).collect(Collectors.joining(", "))
              + "; see: postern approvals list --job "
              + job);
    }
    return held;
  }

  private static void decide(boolean approve, DecisionOptions options, RunnerOptions runner)
      throws IOException {
    if (options.ids.isEmpty() == options.job.isEmpty() || options.reason.isBlank()) {
      throw new InvalidInputException(
          "give either items' ids or --job, and a --reason; see: postern approvals list");
    }
    DecideRequest.Builder request =
        DecideRequest.newBuilder().setApprove(approve).setReason(options.reason);
    try (ConsoleClient console = runner.console()) {
      for (String given : options.ids) {
        List<String> parts = Splitter.on('@').limit(2).splitToList(given.toLowerCase(Locale.ROOT));
        request.putDigests(
            parts.getFirst(),
            parts.size() == 2 ? parts.getLast() : console.item(parts.getFirst()).getSha256());
      }
      if (!options.job.isEmpty()) {
        heldOf(options.job, console)
            .forEach(item -> request.putDigests(item.getId(), item.getSha256()));
      }
      if (request.getDigestsCount() == 0) {
        throw new IOException("the job " + options.job + " has nothing held");
      }
      console
          .decide(request.build())
          .getItemsList()
          .forEach(item ->
              System.out.println(
                  (approve ? "Approved " : "Rejected ")
                      + item.getName()
                      + " ("
                      + item.getId()
                      + ")"
                      + outcome(item, approve)));
    }
  }
}
