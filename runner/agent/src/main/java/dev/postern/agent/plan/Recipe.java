package dev.postern.agent.plan;

import java.util.List;
import java.util.Map;

/**
 * The commands with which a project builds itself, as its Dockerfile, Makefile or script would run
 * them. They are evidence, and only those that detection understands become part of a setup.
 *
 * @param ofImage true if it builds the one image that serves the whole application
 */
record Recipe(List<Step> steps, boolean ofImage) {
  /** Stands in a word for what only running the recipe would tell. */
  static final String UNKNOWN = "$?";

  /**
   * One command. The operands of cp, mv, mkdir and rm are paths from the repository's root.
   *
   * @param directory where it runs, from the repository's root
   */
  record Step(String directory, Map<String, String> variables, List<String> words) {
    /** Without the directory that holds it. */
    String program() {
      return words.getFirst().substring(words.getFirst().lastIndexOf('/') + 1);
    }

    List<String> arguments() {
      return words.subList(1, words.size());
    }

    List<String> operands() {
      return arguments().stream().filter(word -> !word.startsWith("-")).toList();
    }

    boolean isGo(String subcommands) {
      return program().matches("(xx-)?go") && words.size() > 1 && words.get(1).matches(subcommands);
    }
  }
}
