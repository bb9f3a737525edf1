package dev.postern.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints a shell completion script, generated from the commands' own options. */
@Command(
    name = "completion",
    description = "Prints the script that completes commands and options in Bash and Zsh.",
    footer = {
      "  source <(postern completion)",
      "  postern completion > ~/.local/share/bash-completion/completions/postern"
    })
final class CompletionCommand implements Runnable {
  @Spec private CommandSpec spec = CommandSpec.create();

  @Override
  public void run() {
    System.out.print(AutoComplete.bash("postern", spec.root().commandLine()));
  }
}
