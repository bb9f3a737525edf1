package dev.postern.controller.console;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every page of the console shows around its content.
 *
 * @param address the page's path and query, to which its forms return after a sign-in
 * @param person empty when nobody is signed in
 * @param pages those that the person may open
 * @param notices what is wrong with the runner
 */
public record PageContext(
    String address, String person, String formKey, List<Page> pages, List<String> notices) {
  static final PageContext SIGNED_OUT = new PageContext("", "", "", List.of(), List.of());

  /** The value of aria-current. */
  public @Nullable String current(Page page) {
    return address.replaceFirst("\\?.*", "").equals(page.path()) ? "page" : null;
  }
}
