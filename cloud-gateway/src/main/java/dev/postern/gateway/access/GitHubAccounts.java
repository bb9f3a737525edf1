package dev.postern.gateway.access;

import com.google.common.base.Ascii;
import dev.postern.support.InvalidInputException;
import dev.postern.support.storage.Database;
import io.grpc.Status;
import java.util.List;
import java.util.Optional;

/**
 * Whose GitHub organisations and users are whose. Only the gateway's operator says so, or a tenant
 * could claim another's code.
 */
public record GitHubAccounts(Database database, Tenants tenants) {
  public void link(String tenant, String account) {
    if (!account.matches("[A-Za-z0-9][\\w-]{0,99}")) {
      throw new InvalidInputException(
          "the account must be the name of a GitHub organisation or user, such as acme");
    }
    database.write(handle -> {
      handle.execute(
          "INSERT INTO github_accounts (account, tenant) VALUES (?, ?) ON CONFLICT DO NOTHING",
          Ascii.toLowerCase(account),
          tenants.get(tenant).getName());
      if (!tenantOf(account).equals(Optional.of(tenant))) {
        throw Status.ALREADY_EXISTS
            .withDescription("another tenant has this account; unlink it there first")
            .asRuntimeException();
      }
    });
  }

  public void unlink(String tenant, String account) {
    if (!of(tenant).contains(Ascii.toLowerCase(account))) {
      throw Status.NOT_FOUND.withDescription("the tenant has no such account").asRuntimeException();
    }
    database.write(handle ->
        handle.execute(
            "DELETE FROM github_accounts WHERE account = ? AND tenant = ?",
            Ascii.toLowerCase(account),
            tenant));
  }

  public List<String> of(String tenant) {
    return database.read(handle ->
        handle
            .select("SELECT account FROM github_accounts WHERE tenant = ? ORDER BY account", tenant)
            .mapTo(String.class)
            .list());
  }

  public Optional<String> tenantOf(String account) {
    return database.read(handle ->
        handle
            .select(
                "SELECT tenant FROM github_accounts WHERE account = ?", Ascii.toLowerCase(account))
            .mapTo(String.class)
            .findOne());
  }
}
