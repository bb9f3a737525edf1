package dev.postern.cli.audit;

import com.google.common.collect.EvictingQueue;
import dev.postern.cli.context.ExitCode;
import dev.postern.cli.options.GatewayOptions;
import dev.postern.cli.options.LedgerOptions;
import dev.postern.cli.options.Period;
import dev.postern.cli.report.Table;
import dev.postern.client.GatewayClient;
import dev.postern.controller.ledger.EntrySummary;
import dev.postern.controller.ledger.Receipts;
import dev.postern.controller.ledger.SignedLine;
import dev.postern.controller.ledger.Verifier;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Labels;
import dev.postern.proto.Artifact;
import dev.postern.proto.Attestation;
import dev.postern.proto.Settings;
import dev.postern.proto.api.Job;
import dev.postern.proto.api.JobKind;
import dev.postern.proto.console.Happening;
import dev.postern.proto.console.LedgerEntry;
import dev.postern.proto.tunnel.Result;
import dev.postern.support.job.ProjectFile;
import dev.postern.support.page.Pages;
import dev.postern.support.page.ReportText;
import dev.postern.support.pki.Pem;
import dev.postern.support.signing.SigstoreBundle;
import dev.postern.support.storage.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reads and checks the ledger. */
@Command(
    name = "audit",
    footer = {
      "  postern audit list --namespace postern",
      "  postern audit verify --namespace postern"
    },
    description =
        "Lists, exports and verifies a runner's ledger, and compares it with the gateway.")
public final class AuditCommand {
  private static final int MAX_CHECKPOINT_BYTES = 256 << 20;

  enum Format {
    JSONL,
    CSV
  }

  @Command(name = "list", description = "Lists the latest entries, oldest first.")
  void list(
      @Option(names = "--job", paramLabel = "ID", description = "Only this job's.")
          Optional<String> job,
      @Option(
              names = "--limit",
              paramLabel = "N",
              defaultValue = "50",
              description = "How many; 50 if not given.")
          int limit,
      @Option(names = "--json", description = "Print JSON Lines.") boolean json,
      @Mixin Period period,
      @Mixin LedgerOptions ledger)
      throws IOException {
    if (limit < 1) {
      throw new InvalidInputException("--limit must be at least 1");
    }
    Queue<Map.Entry<LedgerEntry, String>> latest = EvictingQueue.create(Math.min(limit, 1_000_000));
    ledger.forEachEntry(
        period,
        (entry, line) -> {
          if (job.map(entry.getOf().getJob()::equals).orElse(true)) {
            latest.add(Map.entry(entry, line));
          }
        });
    if (json) {
      latest.forEach(each -> System.out.println(each.getValue()));
    } else if (latest.isEmpty()) {
      System.err.println("No entry matches.");
    } else {
      Table table = new Table("ENTRY", "TIME", "EVENT", "JOB", "WHAT");
      latest.stream()
          .map(Map.Entry::getKey)
          .forEach(entry ->
              table.add(
                  Long.toString(entry.getSequence()),
                  Pages.time(entry.getTime()),
                  Labels.of(entry.getEvent()),
                  entry.getOf().getJob(),
                  EntrySummary.describe(entry)));
      table.print();
    }
  }

  @Command(
      name = "export",
      description = "Prints entries as signed JSON Lines, which verify can check, or as CSV.")
  void export(
      @Option(
              names = "--format",
              paramLabel = "jsonl|csv",
              defaultValue = "jsonl",
              description = "jsonl if not given.")
          Format format,
      @Mixin Period period,
      @Mixin LedgerOptions ledger)
      throws IOException {
    System.out.print(format == Format.CSV ? Csv.heading() : "");
    ledger.forEachEntry(
        period,
        (entry, line) -> System.out.print(format == Format.CSV ? Csv.row(entry) : line + "\n"));
    if (System.out.checkError()) {
      throw new IOException("the export could not be written whole");
    }
  }

  @Command(
      name = "checkpoint",
      description =
          "Prints a signed statement of where the ledger ends. Keep it away from the runner.")
  void checkpoint(@Mixin LedgerOptions ledger) throws IOException {
    System.out.println(ledger.checkpoint());
  }

  @Command(
      name = "key",
      description =
          "Prints the runner's public key as PEM. It verifies the ledger and attestations.")
  void key(@Mixin LedgerOptions ledger) throws IOException {
    System.out.print(Pem.of(Verifier.keyOf(List.of(ledger.checkpoint()))));
  }

  @Command(
      name = "attest",
      description =
          "Writes a review's result.json, and attestation.json, the runner's Sigstore bundle about it. With --gateway, they come from there.")
  void attest(
      @Parameters(paramLabel = "JOB") String job,
      @Option(
              names = "--out",
              paramLabel = "DIR",
              required = true,
              description = "Where to write them.")
          Path directory,
      @Mixin GatewayOptions gateway,
      @Mixin LedgerOptions ledger)
      throws IOException {
    Attestation attestation =
        gateway.isGiven() ? gateway.required().attestation(job) : attestationIn(ledger, job);
    Files.writeString(
        Files.createDirectories(directory).resolve("result.json"), attestation.getResult());
    Files.writeString(directory.resolve("attestation.json"), SigstoreBundle.of(attestation));
    System.err.println(
        "Wrote result.json and attestation.json to "
            + directory
            + ". Trust them only once cosign has verified them with the runner's key.");
  }

  private static Attestation attestationIn(LedgerOptions ledger, String job) throws IOException {
    List<Result> results = new ArrayList<>();
    ledger.forEachEntry(
        new Period(),
        (entry, _) -> {
          if (entry.getOf().getJob().equals(job)
              && entry.getEvent() == Happening.HAPPENING_RELEASED
              && entry.getKind().equals("result")
              && !entry.getText().isEmpty()) {
            results.add(
                Document.json("entry " + entry.getSequence(), entry.getText())
                    .readKnownInto(Result.newBuilder())
                    .build());
          }
        });
    return results.reversed().stream()
        .filter(Result::hasAttestation)
        .findFirst()
        .map(Result::getAttestation)
        .orElseThrow(() ->
            new IOException(
                "the ledger has no attestation for this job: only a review that this runner admitted and finished has one"));
  }

  @Command(
      name = "requirements",
      description =
          "Prints the digest that an attestation gives for the requirements in this postern.yaml.")
  void requirements(@Parameters(paramLabel = "FILE") Path file) {
    Settings settings = ProjectFile.read(file);
    if (settings.getRequirementsCount() == 0) {
      throw new InvalidInputException(
          file
              + ": has no requirements, so a gate with its digest would accept a review that checked none");
    }
    System.out.println(ProjectFile.requirementsDigest(settings));
  }

  @Command(
      name = "verify",
      description = "Finds edited, removed and reordered entries. Exits with 1 if there are any.")
  int verify(
      @Option(
              names = "--checkpoint",
              paramLabel = "FILE",
              description =
                  "Checkpoints that were kept elsewhere, or the runner's captured output. They give the key, and show truncation.")
          Optional<Path> kept,
      @Option(
              names = "--partial",
              description =
                  "The --ledger is the export of a period, so it may start late and end early.")
          boolean partial,
      @Option(
              names = "--gateway-ca",
              paramLabel = "FILE",
              description = "Also check the signatures of receipts, against the gateway's ca.pem.")
          Optional<Path> authority,
      @Option(
              names = "--known-loss",
              paramLabel = "ENTRY",
              description =
                  "An entry that records a loss which you have looked into. It may be repeated.")
          @Nullable Set<Long> known,
      @Mixin LedgerOptions ledger)
      throws IOException {
    Verifier verifier =
        new Verifier(
            (kept.isPresent()
                    ? TextFiles.read(kept.get(), MAX_CHECKPOINT_BYTES)
                    : ledger.checkpoint())
                .lines()
                .toList(),
            partial);
    Optional<Receipts> receipts = authority.map(Pem::certificates).map(Receipts::new);
    ledger.forEachLine(line -> {
      verifier.accept(line);
      receipts.ifPresent(
          checker -> SignedLine.read(line).map(SignedLine::entry).ifPresent(checker::accept));
    });
    List<String> problems = new ArrayList<>(verifier.problems());
    for (LedgerEntry entry : verifier.setbacks()) {
      boolean isProblem =
          entry.getEvent() == Happening.HAPPENING_LOST
              && (known == null || !known.contains(entry.getSequence()));
      String line =
          "Entry "
              + entry.getSequence()
              + " records a "
              + (entry.getEvent() == Happening.HAPPENING_LOST ? "loss. " : "restore. ")
              + entry.getReason();
      if (isProblem) {
        problems.add(
            line + " Once you have looked into it, give --known-loss " + entry.getSequence() + ".");
      } else {
        System.out.println(line);
      }
    }
    receipts.map(Receipts::problems).ifPresent(problems::addAll);
    problems.forEach(System.out::println);
    if (!problems.isEmpty()) {
      return ExitCode.UNMET;
    }
    System.out.println(
        "The ledger is intact: "
            + verifier.checked()
            + " entries, each signed and chained to the one before.");
    receipts.map(Receipts::summary).ifPresent(System.out::println);
    if (kept.isEmpty()) {
      System.err.println(
          "Without --checkpoint this trusts the runner's own key, and cannot show that entries were cut from the end.");
    }
    return 0;
  }

  @Command(
      name = "reconcile",
      description = "Compares the ledger with what the gateway holds. Exits with 1 if they differ.")
  int reconcile(
      @Option(
              names = "--download",
              description = "Also fetch each released artifact, and check its digest.")
          boolean download,
      @Mixin GatewayOptions options,
      @Mixin Period period,
      @Mixin LedgerOptions ledger)
      throws IOException {
    GatewayClient gateway =
        options
            .remote()
            .orElseThrow(() -> new InvalidInputException("give the gateway's URL with --gateway"));
    // The period chooses jobs, whose entries outside it still count.
    Map<String, List<LedgerEntry>> jobs = new LinkedHashMap<>();
    ledger.forEachEntry(
        period, (entry, _) -> jobs.putIfAbsent(entry.getOf().getJob(), new ArrayList<>()));
    jobs.remove("");
    ledger.forEachEntry(
        new Period(),
        (entry, _) -> jobs.getOrDefault(entry.getOf().getJob(), new ArrayList<>()).add(entry));
    int count = 0;
    for (Map.Entry<String, List<LedgerEntry>> each : jobs.entrySet()) {
      Optional<Job> job = gateway.find(each.getKey());
      List<String> differences =
          new ArrayList<>(
              Reconciliation.differences(
                  each.getValue(),
                  job,
                  job.filter(found -> found.getKind() == JobKind.JOB_KIND_SESSION).isPresent()
                      ? gateway.steps(each.getKey())
                      : List.of()));
      for (Artifact artifact :
          job.filter(_ -> download).map(ReportText::released).orElse(List.of())) {
        if (!gateway.isIntact(each.getKey(), artifact)) {
          differences.add("the gateway's " + artifact.getName() + " does not have its digest");
        }
      }
      differences.forEach(difference ->
          System.out.println(Pages.plain("Job " + each.getKey() + ": " + difference + ".")));
      count += differences.size();
    }
    System.out.println("Jobs compared: " + jobs.size() + ". Differences: " + count + ".");
    return count == 0 ? 0 : ExitCode.UNMET;
  }
}
