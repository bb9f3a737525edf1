package dev.postern.cli.review;

import dev.postern.cli.local.Scratch;
import dev.postern.proto.GitSource;
import dev.postern.support.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What SOURCE named. */
sealed interface Origin {
  String title();

  GitSource forGateway();

  GitSource forThisMachine(Scratch scratch) throws IOException, InterruptedException;

  static Origin of(String source, GitSource.Builder git) {
    Path path = Path.of(source).toAbsolutePath().normalize();
    if (!source.isEmpty() && Files.isDirectory(path)) {
      return new Directory(path, git.setUrl("file://" + path).build());
    }
    if (source.startsWith("file:///")) {
      return new Remote(
          git.setUrl("file://" + Path.of(source.substring("file://".length())).normalize())
              .build());
    }
    if (source.contains("://") || source.matches("[\\w.-]+@[\\w.-]+:.+")) {
      return new Remote(git.setUrl(source).build());
    }
    throw new InvalidInputException(
        source
            + (Files.isRegularFile(path) ? " is a file" : ": no such directory")
            + "; SOURCE is a git URL or a directory");
  }

  private static String shortened(String title) {
    return title.length() <= 200 ? title : "…" + title.substring(title.length() - 199);
  }

  record Remote(GitSource git) implements Origin {
    @Override
    public String title() {
      return "";
    }

    @Override
    public GitSource forGateway() {
      return git;
    }

    @Override
    public GitSource forThisMachine(Scratch scratch) {
      return git;
    }
  }

  record Directory(Path path, GitSource asRepository) implements Origin {
    @Override
    public String title() {
      return shortened(path.toString());
    }

    @Override
    public GitSource forGateway() {
      throw new InvalidInputException(
          "a runner cannot see the directory "
              + path
              + "; with --gateway, push it and give its git URL");
    }

    @Override
    public GitSource forThisMachine(Scratch scratch) throws IOException, InterruptedException {
      WorkingTree tree = new WorkingTree(path);
      if (!(asRepository.getRef() + asRepository.getCommit()).isEmpty()
          || tree.isExactlyItsCommit()) {
        return asRepository;
      }
      if (!asRepository.getBase().isEmpty()) {
        throw new InvalidInputException(
            "--base needs a commit to compare with: commit your changes, or give --ref");
      }
      tree.commitTo(scratch.snapshot());
      return GitSource.newBuilder().setUrl("file://" + scratch.snapshot()).build();
    }
  }
}
