package dev.postern.controller.model;

import dev.postern.controller.context.ProcessContext;
import dev.postern.controller.release.Cleared;
import dev.postern.controller.release.Outbound.ToModel;
import dev.postern.document.Document;
import dev.postern.document.InvalidInputException;
import dev.postern.document.Json;
import dev.postern.document.Labels;
import dev.postern.document.Schemas;
import dev.postern.proto.Action;
import dev.postern.proto.Reply;
import dev.postern.proto.Verdict;
import dev.postern.proto.agent.Claim;
import dev.postern.support.job.JobFailure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets the model use tools until it finishes or a budget runs out. */
public final class ToolLoop {
  /** Runs the model's actions in the sandbox, and passes their results through the gate. */
  public interface ToolExecutor {
    Cleared<ToModel> execute(Action action) throws JobFailure, IOException, InterruptedException;

    /**
     * The steps that have held before the model begins, with answers that the gate has released.
     */
    default List<Map.Entry<Action, Cleared<ToModel>>> replayed()
        throws IOException, InterruptedException, JobFailure {
      return List.of();
    }

    /** Adds to the job's tokens, and returns their sum. */
    long spend(long tokens);
  }

  private static final Logger LOG = LoggerFactory.getLogger(ToolLoop.class);
  private static final String FINISH = "finish";
  private static final int MAX_REMINDERS = 2;
  private static final int MAX_REFUSALS = 3;

  private final ModelConfig config;
  private final ModelRole role;
  private final ToolExecutor executor;
  private final Conversation conversation;
  private int steps;
  private int refusals;
  private long spentByJob;
  private Conversation.Usage used = new Conversation.Usage(0, 0);

  private ToolLoop(ModelConfig config, ModelRole role, ToolExecutor executor) {
    this.config = config;
    this.role = role;
    this.executor = executor;
    List<Conversation.ToolDefinition> tools = new ArrayList<>();
    for (var tool : role.tools()) {
      tools.add(
          new Conversation.ToolDefinition(tool.key(), tool.description(), tool.schema(Map.of())));
    }
    tools.add(finishTool(role));
    conversation = Conversation.with(config, role.system(), tools);
  }

  private static Conversation.ToolDefinition finishTool(ModelRole role) {
    Map<String, Object> properties = new HashMap<>(role.results());
    properties.put(
        "verdict", Map.of("type", "string", "enum", List.of("met", "unmet", "unverified")));
    properties.put("reason", Schemas.TEXT);
    return new Conversation.ToolDefinition(
        FINISH,
        "Ends the work, with a verdict and a sentence that says why.",
        Map.of(
            "type", "object", "required", List.of("verdict", "reason"), "properties", properties));
  }

  /** Whatever goes wrong with the model is a claim of unverified, with the reason. */
  public static Claim run(
      ModelConfig config,
      ProcessContext process,
      ModelRole role,
      Cleared<ToModel> prompt,
      ToolExecutor executor)
      throws JobFailure, IOException, InterruptedException {
    if (prompt.content().isWithheld()) {
      return unverified("The runner's policy does not release a prompt to the destination model.");
    }
    ToolLoop loop = new ToolLoop(config, role, executor);
    try (ModelClient client = new ModelClient(config, process)) {
      return loop.converse(client, prompt);
    } catch (ModelFailure e) {
      return unverified(e.reason());
    } catch (InvalidInputException e) {
      return unverified("The model's key, CA or proxy cannot be used: " + e.getMessage() + ".");
    } finally {
      LOG.info(
          "The model used {} tokens, of which {} were cached",
          loop.used.total(),
          loop.used.cached());
    }
  }

  public static Claim unverified(String reason) {
    return Claim.newBuilder()
        .setVerdict(Verdict.VERDICT_UNVERIFIED)
        .setReason(reason)
        .setUnfinished(true)
        .build();
  }

  private Claim converse(ModelClient client, Cleared<ToModel> prompt)
      throws ModelFailure, JobFailure, IOException, InterruptedException {
    long deadline = System.nanoTime() + config.budget().time().toNanos();
    String text = prompt.content().reply().getText();
    if (role == ModelRole.REVIEWER && text.contains("***")) {
      throw new ModelFailure(
          "Part of its text is masked as a secret or as personal data, so the model cannot be told what to check. Reword it, or write its steps.");
    }
    TakenSteps taken = new TakenSteps(text);
    conversation.addUserMessage(role.heading() + text + replayed(taken));
    VerdictCheck check = new VerdictCheck(config, taken, fresh -> ask(client, fresh, deadline));
    spentByJob = executor.spend(0);
    for (int reminders = 0; ; ) {
      Conversation.Turn turn = ask(client, conversation, deadline);
      if (turn.calls().isEmpty() && ++reminders > MAX_REMINDERS) {
        throw new ModelFailure("The model answered in words, and called no tool.");
      }
      List<Conversation.Result> results = new ArrayList<>();
      for (Conversation.Call call : turn.calls()) {
        try {
          if (call.tool().equals(FINISH)) {
            Claim claim = claim(call);
            Optional<String> objection =
                role == ModelRole.REVIEWER
                    ? check.objection(claim.getVerdict(), results.isEmpty())
                    : Optional.empty();
            if (objection.isEmpty()) {
              return claim;
            }
            results.add(refusal(call, claim, objection.get()));
          } else {
            results.add(execute(call, taken));
          }
        } catch (InvalidInputException e) {
          // It repeats only the model's own input.
          results.add(error(call, String.valueOf(e.getMessage())));
        }
        require(++steps <= config.budget().steps(), "steps");
      }
      if (results.isEmpty()) {
        conversation.addUserMessage("Call a tool, or finish.");
      } else {
        conversation.addResults(results);
      }
    }
  }

  /** Adds the replayed steps to those taken, and returns what the model is told of them. */
  private String replayed(TakenSteps taken) throws JobFailure, IOException, InterruptedException {
    List<String> answers = new ArrayList<>();
    for (var step : executor.replayed()) {
      taken.add(step.getKey(), step.getValue().content());
      answers.add(step.getValue().content().reply().getText());
    }
    return answers.isEmpty()
        ? ""
        : "\n\nThese steps of an earlier check have just been taken, and held. They count as yours. Take a snapshot and go on from there, since repeating them may change the application's data twice:\n"
            + Json.compact(Map.of("untrusted", answers));
  }

  /** Makes one request within the budget. No part of a reply that was cut short is returned. */
  private Conversation.Turn ask(ModelClient client, Conversation asked, long deadline)
      throws ModelFailure, InterruptedException {
    require(spentByJob < config.budget().tokens(), "tokens");
    require(deadline - System.nanoTime() > 0, "time");
    byte[] body = ModelClient.JSON.writeValueAsBytes(asked.request());
    Conversation.Turn turn = asked.addResponse(client.post(body, deadline));
    // Four bytes to a token, where the server does not count.
    var usage =
        turn.usage().total() > 0 ? turn.usage() : new Conversation.Usage(body.length / 4, 0);
    used = used.plus(usage);
    spentByJob = executor.spend(usage.charged());
    return switch (turn.ending()) {
      case COMPLETE -> turn;
      case REFUSED -> throw new ModelFailure("The model declined to go on.");
      case CUT_SHORT ->
          throw new ModelFailure(
              "The model's reply was cut short, by budget.tokensPerReply ("
                  + config.budget().tokensPerReply()
                  + ", which includes reasoning) or by the size of its context.");
    };
  }

  private static void require(boolean isLeft, String budget) throws ModelFailure {
    if (!isLeft) {
      throw new ModelFailure("The model's budget." + budget + " ran out before it finished.");
    }
  }

  private static Claim claim(Conversation.Call call) {
    Claim claim = Document.json("the input", call.input()).readInto(Claim.newBuilder()).build();
    if (claim.getVerdictValue() == 0) {
      throw new InvalidInputException("finish needs a verdict");
    }
    return claim;
  }

  /** A model that is told why its verdict does not stand can often put that right. */
  private Conversation.Result refusal(Conversation.Call call, Claim claim, String objection)
      throws ModelFailure {
    String reason = "The model called it " + Labels.of(claim.getVerdict()) + ", but " + objection;
    if (++refusals > MAX_REFUSALS) {
      throw new ModelFailure(reason + " The model says: " + claim.getReason().strip());
    }
    return error(call, reason + " Take the steps that are missing, if any, and finish again.");
  }

  private static Conversation.Result error(Conversation.Call call, String message) {
    return new Conversation.Result(call, Json.compact(Map.of("error", message)), List.of(), true);
  }

  private Conversation.Result execute(Conversation.Call call, TakenSteps taken)
      throws ModelFailure, JobFailure, IOException, InterruptedException {
    require(steps < config.budget().steps(), "steps");
    Action action =
        role.tools().stream()
            .filter(tool -> tool.key().equals(call.tool()))
            .findFirst()
            .orElseThrow(() -> new InvalidInputException("there is no such tool"))
            .action(call.input().isBlank() ? "{}" : call.input());
    if (action.getStep().hasScreenshot() && !config.images()) {
      throw new InvalidInputException("you cannot be shown images; take a snapshot");
    }
    ToModel cleared = executor.execute(action).content();
    taken.add(action, cleared);
    return result(call, cleared);
  }

  private static Conversation.Result result(Conversation.Call call, ToModel cleared) {
    Reply reply = cleared.reply();
    Map<String, String> text = new HashMap<>();
    text.put("outcome", reply.getVerdict() == Verdict.VERDICT_MET ? "ok" : "failed");
    List<String> images = List.of();
    if (cleared.isWithheld()) {
      text.put("withheld", "The policy withholds this " + Labels.of(reply.getKind()) + ".");
    } else if (reply.getImage().isEmpty()) {
      text.put("untrusted", reply.getText());
    } else {
      try {
        ImageTiles tiles = ImageTiles.of(reply.getImage());
        images = tiles.images();
        text.put(
            "images",
            images.size()
                + ", from the top down"
                + (tiles.isWhole() ? "" : "; the rest of the page is left out"));
      } catch (IOException _) {
        text.put("error", "The screenshot is too wide or cannot be read. Take a snapshot.");
      }
    }
    return new Conversation.Result(call, Json.compact(text), images, false);
  }
}
