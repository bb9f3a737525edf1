package dev.postern.e2e.support;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;

/**
 * A Java program for sandboxes to run: prints what a URL answers, with the JVM's default trust and
 * proxy.
 */
public final class Fetch {
  private Fetch() {}

  public static void main(String[] arguments) throws IOException {
    try (InputStream answer = URI.create(arguments[0]).toURL().openStream()) {
      answer.transferTo(System.out);
    }
  }
}
