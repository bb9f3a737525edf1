package dev.postern.e2e.bench;

import dev.postern.e2e.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the application that serves the study's pages. */
final class PageSite {
  /** Outlives a run, so that the libraries are downloaded once. */
  private static final Path LIBRARIES = Benchmarks.RESULTS.resolve("libraries");

  private PageSite() {}

  static void write(List<Page> pages, Path app) throws Exception {
    Path site = app.resolve("site");
    write(site.resolve("index.html"), "<!doctype html><h1>The study's pages</h1>");
    write(app.resolve("package.json"), "{}");
    Files.copy(Benchmarks.RESOURCES.resolve("page-server.js"), app.resolve("server.js"));
    for (Page page : pages) {
      for (Map.Entry<String, String> file : page.files().entrySet()) {
        write(site.resolve(page.name()).resolve(file.getKey()), file.getValue());
      }
    }
    List<Page> scripted = pages.stream().filter(page -> page.script().isPresent()).toList();
    if (!scripted.isEmpty()) {
      bundle(scripted, site);
    }
  }

  private static void bundle(List<Page> pages, Path site) throws Exception {
    for (String name : List.of("package.json", "mount.jsx")) {
      write(
          LIBRARIES.resolve(name),
          Files.readString(Benchmarks.RESOURCES.resolve("libraries/" + name)));
    }
    Shell.run(LIBRARIES, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund");
    List<Path> entries = new ArrayList<>();
    for (Page page : pages) {
      Path entry = LIBRARIES.resolve("src").resolve(page.name()).resolve("script.jsx");
      write(entry, page.script().orElseThrow());
      entries.add(entry);
      // The page links to it, and esbuild writes one only for a script that imports styles.
      write(site.resolve(page.name()).resolve("script.css"), "");
    }
    Shell.run(
        LIBRARIES,
        LIBRARIES.resolve("node_modules/.bin/esbuild"),
        entries,
        "--bundle",
        "--splitting",
        "--minify",
        "--format=esm",
        "--jsx=automatic",
        "--alias:mount=./mount.jsx",
        "--outbase=src",
        "--outdir=" + site);
  }

  private static void write(Path file, String content) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }
}
