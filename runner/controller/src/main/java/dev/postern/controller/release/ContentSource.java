package dev.postern.controller.release;

import java.io.IOException;
import java.io.InputStream;

/** Bytes that can be read from the start. */
public interface ContentSource {
  InputStream open() throws IOException;
}
