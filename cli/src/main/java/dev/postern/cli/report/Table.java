package dev.postern.cli.report;

import dev.postern.support.page.Pages;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns that line up. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    add(headings);
  }

  public void add(String... cells) {
    rows.add(Stream.of(cells).map(cell -> Pages.plain(cell).replace('\n', ' ')).toList());
  }

  public void print() {
    int[] widths =
        IntStream.range(0, rows.getFirst().size())
            .map(column -> rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0))
            .toArray();
    for (List<String> row : rows) {
      System.out.println(
          IntStream.range(0, widths.length)
              .mapToObj(
                  column -> row.get(column) + " ".repeat(widths[column] - row.get(column).length()))
              .collect(Collectors.joining("  "))
              .stripTrailing());
    }
  }
}
