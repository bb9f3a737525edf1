package dev.postern.support;

import static java.util.Objects.requireNonNullElse;

/** What each end of the tunnel says about itself. */
public final class Version {
  /** Changes only when an older peer could not understand the tunnel. */
  public static final int PROTOCOL = 1;

  public static final String RELEASE =
      requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "development");

  private Version() {}
}
