package dev.postern.controller.identity;

/**
 * What a person may do, as a verb on a resource of the API group postern.dev in Kubernetes RBAC.
 */
public enum Permission {
  READ("get", "approvals"),
  DECIDE("decide", "approvals"),
  AUDIT("get", "ledger"),
  FREEZE("freeze", "runners"),
  THAW("thaw", "runners"),
  STATUS("get", "runners"),
  DIAGNOSE("diagnose", "runners"),
  DRAIN("drain", "runners"),
  DECOMMISSION("decommission", "runners");

  public static final String GROUP = "postern.dev";

  private final String verb;
  private final String resource;

  Permission(String verb, String resource) {
    this.verb = verb;
    this.resource = resource;
  }

  public String verb() {
    return verb;
  }

  public String resource() {
    return resource;
  }
}
