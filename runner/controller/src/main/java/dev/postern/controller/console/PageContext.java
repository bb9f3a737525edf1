package dev.postern.controller.console;

import java.util.List;

/**
 * What every page of the console shows around its content.
 *
 * @param person empty when nobody is signed in
 * @param notices what is wrong with the runner
 */
public record PageContext(String path, String person, String formKey, List<String> notices) {}
